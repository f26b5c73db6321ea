import { Connection, IDLE_MS, STATEMENT_MS, type Statement } from "./connection.js";
import { codeOf, fault } from "./failures.js";
import type { Server } from "./server.js";

/** The connections of one stay of a host. They are named after it, so that the others can end them once it has left. */
export class Pool {
  private readonly all = new Set<Connection>();
  private readonly idle = new Map<Connection, number>();
  private readonly waiting: Array<() => void> = [];
  private room: number;
  private made = 0;
  private ended?: { readonly why: unknown };

  constructor(
    private readonly server: Server,
    private readonly host: string,
    private readonly presencePid: string,
  ) {
    this.room = server.poolSize;
  }

  async use<A>(work: (connection: Connection) => Promise<A>): Promise<A> {
    const connection = await this.take();
    try {
      return await work(connection);
    } finally {
      if (connection.isOpen) this.idle.set(connection, performance.now());
      this.waiting.shift()?.();
    }
  }

  run<A>(statement: Statement<A>): Promise<A> {
    return this.use((connection) => connection.run(statement));
  }

  /** Closes what has long been idle, and lets a pool that the server had no room for try to grow again. */
  trim(): void {
    this.room = this.server.poolSize;
    for (const [connection, since] of this.idle) if (performance.now() - since > IDLE_MS) connection.end();
  }

  /** All that runs or waits fails at once. */
  end(why: unknown): void {
    this.ended = { why };
    for (const connection of this.all) connection.end(why);
    for (const wake of this.waiting.splice(0)) wake();
  }

  private async take(): Promise<Connection> {
    for (const began = performance.now(); !this.ended; ) {
      // The last one used, so that spare ones stay idle and are closed.
      const ready = [...this.idle.keys()].at(-1);
      if (performance.now() - began > STATEMENT_MS) {
        this.waiting.shift()?.();
        throw new Error("no connection of the pool came free");
      }
      if (ready && this.idle.delete(ready)) return ready;
      if (this.all.size >= this.room) await new Promise<void>((wake) => this.waiting.push(wake));
      else {
        try {
          return await this.grow();
        } catch (thrown) {
          if (codeOf(thrown) === "53300" && this.all.size > 0) this.room = this.all.size;
          else {
            this.waiting.shift()?.();
            throw thrown;
          }
        }
      }
    }
    throw this.ended.why;
  }

  private async grow(): Promise<Connection> {
    const connection: Connection = new Connection(this.server, `chela ${this.host} ${++this.made}`, () => {
      this.all.delete(connection);
      this.idle.delete(connection);
    });
    this.all.add(connection);
    if ((await connection.open()) !== this.presencePid) return connection;
    connection.end();
    throw fault("CH005", "two connections reached one backend");
  }
}
