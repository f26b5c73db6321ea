import { MessageChannel, type MessagePort, receiveMessageOnPort, Worker } from "node:worker_threads";
import { IDLE_MS, type Row, type Statement, setUp } from "./connection.js";
import { MIGRATE } from "./format.js";
import type { Server } from "./server.js";

/** The whole process stands still for this long at most. The server gives a statement up sooner, so that it can say so. */
const WAIT_MS = 2_000;
const STATEMENT_MS = 1_500;
const THREAD_START_MS = 1_000;

const PHASES = { asked: 0, sent: 1, over: 2 };

type Reply =
  | { readonly rows: ReadonlyArray<Row> }
  /** A statement that was not sent never will be. */
  | { readonly fault: unknown; readonly isSent: boolean; readonly isLate?: true };

interface Thread {
  readonly worker: Worker;
  readonly port: MessagePort;
  readonly phase: Int32Array;
}

const queryOf = ({ name, text, values }: Statement<unknown>): object => ({ name, text, values });

/** A connection that answers without the event loop. Its thread starts with the first call, and keeps no process alive. */
export class SyncLine {
  private thread?: Thread;

  constructor(private readonly server: Server) {}

  /** `name` is the connection's: another name gets another connection. */
  ask(name: string, statement: Statement<unknown>): Reply {
    const deadline = performance.now() + WAIT_MS + (this.thread ? 0 : THREAD_START_MS);
    this.thread ??= this.start();
    const { port, phase } = this.thread;
    Atomics.store(phase, 0, PHASES.asked);
    port.postMessage({ name, query: queryOf(statement) });
    for (let seen = PHASES.asked; seen !== PHASES.over && performance.now() < deadline; seen = Atomics.load(phase, 0)) {
      Atomics.wait(phase, 0, seen, deadline - performance.now());
    }
    const last = Atomics.exchange(phase, 0, PHASES.over);
    if (last === PHASES.over) return receiveMessageOnPort(port)?.message;
    // Its answer must not be taken for the next one's.
    this.close();
    return {
      fault: new Error("it did not answer a synchronous call in time"),
      isSent: last === PHASES.sent,
      isLate: true,
    };
  }

  close(): void {
    this.thread?.port.close();
    void this.thread?.worker.terminate();
    this.thread = undefined;
  }

  private start(): Thread {
    const { port1: port, port2 } = new MessageChannel();
    const phase = new Int32Array(new SharedArrayBuffer(4));
    // A command's very first use of the store may be this one.
    const firstQueries = [queryOf(setUp({ statement_timeout: STATEMENT_MS })), MIGRATE];
    const worker = new Worker(new URL("./sync-thread.cjs", import.meta.url), {
      workerData: { port: port2, phase, phases: PHASES, server: this.server, firstQueries, idleMs: IDLE_MS },
      transferList: [port2],
      execArgv: [],
    });
    worker.on("error", () => this.thread?.worker === worker && this.close()).unref();
    return { worker, port, phase };
  }
}
