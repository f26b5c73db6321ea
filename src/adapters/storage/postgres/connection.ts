import { Socket } from "node:net";
import pg from "pg";
import { dial } from "./dial.cjs";
import { isRefusal } from "./failures.js";
import type { Server } from "./server.js";

export type Row = ReadonlyArray<string | null>;

/** With a name it is prepared, once for each connection. */
export interface Statement<A> {
  readonly name?: string;
  readonly text: string;
  readonly values?: unknown[];
  readonly read: (rows: ReadonlyArray<Row>) => A;
}

type SessionSettings = Readonly<Record<string, string | number>>;

const CONNECT_MS = 5_000;
export const STATEMENT_MS = 30_000;
/** A host closes a connection that has been idle for so long, and the server one that has been for twice that. */
export const IDLE_MS = 30_000;

/** Whatever the server's defaults are. Each statement has one good plan, which must not hang on the tables' statistics. */
const SESSION: SessionSettings = {
  search_path: "pg_catalog",
  default_transaction_isolation: "read committed",
  extra_float_digits: 3,
  plan_cache_mode: "force_generic_plan",
  enable_seqscan: "off",
  enable_bitmapscan: "off",
  enable_sort: "off",
  enable_incremental_sort: "on",
  max_parallel_workers_per_gather: 0,
  jit: "off",
  lock_timeout: 5_000,
  statement_timeout: STATEMENT_MS,
  idle_session_timeout: 2 * IDLE_MS,
};

/** A connection's first statement, which gives its backend's process id. */
export const setUp = (more: SessionSettings = {}): Statement<string> => ({
  text: `SELECT pg_backend_pid(), set_config(key, value, false) FROM json_each_text($1) UNION ALL
    SELECT 0, set_config('synchronous_commit', 'on', false) WHERE current_setting('synchronous_commit') = 'off'`,
  values: [JSON.stringify({ ...SESSION, ...more })],
  read: (rows) => String(rows[0]?.[0]),
});

/** An application may have changed the driver's parsers, so every column is read as text. */
const AS_TEXT = { getTypeParser: () => (text: string) => text } as pg.CustomTypesConfig;

/** One statement at a time, each under a deadline. It keeps the process alive only while an answer is awaited. */
export class Connection {
  /** Counts its commits, for their receipts. */
  serial = 0;
  private socket?: Socket;
  private client?: pg.Client;
  private hear?: (payload: string) => void;
  private ended?: { readonly why: unknown };
  private abandon?: (why: unknown) => void;

  /** `name` is what the server shows as `application_name`. `onEnd` is called once, however it ends. */
  constructor(
    private readonly server: Server,
    readonly name: string,
    private readonly onEnd?: (why: unknown) => void,
  ) {}

  get isOpen(): boolean {
    return !this.ended;
  }

  async open(settings?: SessionSettings, withinMs = CONNECT_MS): Promise<string> {
    try {
      await this.answer(() => dial(this.server, (config) => this.newClient(config)), withinMs);
      return await this.run(setUp(settings), withinMs);
    } catch (thrown) {
      this.end(thrown);
      throw thrown;
    }
  }

  /** With no deadline, it is the caller that has to notice silence. */
  async run<A>({ read, ...query }: Statement<A>, withinMs: number | null = STATEMENT_MS + CONNECT_MS): Promise<A> {
    const { client } = this;
    if (!client) throw this.ended?.why ?? new Error("the connection has not been opened");
    const { rows } = await this.answer(() => client.query({ ...query, rowMode: "array" }), withinMs);
    return read(rows);
  }

  onNotification(listener: (payload: string) => void): void {
    this.hear = listener;
  }

  /** It does not wait for the server, which may be gone. */
  end(why: unknown = new Error("the connection was closed")): void {
    if (this.ended) return;
    this.ended = { why };
    this.abandon?.(why);
    this.client?.end().catch(() => {});
    this.socket?.destroy();
    this.onEnd?.(why);
  }

  private newClient(config: pg.ClientConfig): pg.Client {
    if (this.ended) throw this.ended.why;
    this.socket?.destroy();
    const socket = new Socket().unref();
    const client = new pg.Client({ ...config, application_name: this.name, types: AS_TEXT, stream: () => socket });
    [this.socket, this.client] = [socket, client];
    client.on("notification", ({ payload = "" }) => this.hear?.(payload));
    return client.on("error", (error) => this.client === client && this.end(error));
  }

  private async answer<A>(ask: () => Promise<A>, withinMs: number | null): Promise<A> {
    if (this.ended) throw this.ended.why;
    const timer = withinMs === null ? undefined : setTimeout(() => this.end(new Error("it does not answer")), withinMs);
    try {
      return await new Promise<A>((resolve, reject) => {
        this.abandon = reject;
        ask().then(resolve, reject);
      });
    } catch (thrown) {
      if (!isRefusal(thrown)) this.end(thrown);
      throw thrown;
    } finally {
      clearTimeout(timer);
      this.abandon = undefined;
    }
  }
}
