import { FrameReader } from "../../../domain/storage/frames.js";
import type { LinkSignal } from "../../../domain/storage/link.js";
import { Claims } from "./claims.js";
import { Connection, type Statement } from "./connection.js";
import { codeOf, fault, isRefusal } from "./failures.js";
import { FORMAT, MIGRATE, PRESENT_HOSTS, presenceKey } from "./format.js";
import { Outbox } from "./outbox.js";
import { Pool } from "./pool.js";
import type { Server } from "./server.js";

const BEAT_MS = 500;
const BEATS_PER_TIDYING = 6;
const FAREWELL_MS = 1_000;

const plain = (text: string): Statement<void> => ({ text, read: () => {} });

const READ_PID: Statement<string> = { text: "SELECT pg_backend_pid()", read: (rows) => String(rows[0]?.[0]) };

const READ_CHANNEL: Statement<string> = {
  text: "SELECT channel FROM chela.store_format",
  read: (rows) => String(rows[0]?.[0]),
};

const ROLL: Statement<ReadonlyArray<{ id: string; pid: string; format: number }>> = {
  name: "roll",
  text: `SELECT id, pid, (SELECT version FROM chela.store_format) FROM (${PRESENT_HOSTS}) hosts`,
  read: (rows) => rows.map(([id, pid, format]) => ({ id: String(id), pid: String(pid), format: Number(format) })),
};

/**
 * Clears up after hosts that have left: their connections, their claims and old receipts. It also expels a paused host
 * whose backend is stuck sending it messages, which the server's own timeout cannot end.
 */
const tidy = (timeoutMs: number): Statement<void> => ({
  name: "tidy",
  text: `WITH claims AS (DELETE FROM chela.claims WHERE id = ANY (ARRAY(
      SELECT id FROM chela.claims WHERE NOT chela.is_present(holder) FOR UPDATE SKIP LOCKED))),
    receipts AS (DELETE FROM chela.receipts WHERE connection = ANY (ARRAY(
      SELECT connection FROM chela.receipts WHERE at < now() - interval '1 hour' FOR UPDATE SKIP LOCKED)))
    SELECT pg_terminate_backend(pid) FROM pg_stat_activity
    WHERE datname = current_database() AND usename = current_user AND CASE
      WHEN application_name ~ '^chela [0-9a-f]{12} '
        THEN NOT chela.is_present($2 + ('x0000' || substr(application_name, 7, 12))::bit(64)::bigint)
      WHEN application_name ~ '^chela [0-9a-f]{12}$'
        THEN wait_event = 'ClientWrite' AND state_change < now() - $1 * interval '1 ms' END`,
  values: [timeoutMs, presenceKey("0".repeat(12))],
  read: () => {},
});

/**
 * One stay of a host, under one id: from taking its lock until the connection that holds the lock ends. That connection
 * also carries the heartbeat and the messages. The pool and the claims end with it.
 */
export class Presence {
  others: ReadonlyArray<string> = [];
  /** When it sent the last statement that was answered. The server's timeout runs from no earlier. */
  heardAt = 0;
  pool!: Pool;
  claims!: Claims;
  private readonly connection: Connection;
  private readonly outbox: Outbox;
  private readonly reader = new FrameReader();
  /** Those heard from since the roll was asked for, which it may be too old to have. */
  private readonly heard = new Set<string>();
  /** What came before `start`. */
  private early: string[] | undefined = [];
  private channel = "";
  private pid = "";
  private timer?: NodeJS.Timeout;
  private talk?: Promise<void>;
  private isRollDue = false;
  private isTidyingDue = true;
  private isTidying = false;
  private silentBeats = 0;

  constructor(
    private readonly server: Server,
    readonly id: string,
    private readonly signal: (signal: LinkSignal) => void,
    onEnd: (why: unknown) => void,
  ) {
    this.outbox = new Outbox(id);
    this.connection = new Connection(server, `chela ${id}`, (why) => {
      clearInterval(this.timer);
      this.pool?.end(why);
      onEnd(why);
    });
    this.connection.onNotification((frame) => (this.early ? this.early.push(frame) : this.receive(frame)));
  }

  /** If it fails, the stay has ended. */
  async join(): Promise<void> {
    const { connection, server, id } = this;
    const timeoutMs = server.presenceTimeoutMs;
    try {
      this.pid = await connection.open();
      // This finds a pooler whose backends take turns. The pool finds one that hands out the same backend again.
      if ((await connection.run(READ_PID)) !== this.pid) throw fault("CH005", "one connection reached two backends");
      await connection.run(plain(MIGRATE));
      this.channel = await connection.run(READ_CHANNEL);
      // It listens before the others can see it, so that it misses nothing that they tell it.
      await connection.run(plain(`LISTEN "${this.channel}"; LISTEN "${this.channel}${id}"`), timeoutMs);
      const arrival = `SET synchronous_commit = off; SELECT pg_advisory_lock(${presenceKey(id)}); NOTIFY "${this.channel}"`;
      await connection.run(plain(arrival), timeoutMs);
      this.pool = new Pool(server, id, this.pid);
      this.claims = new Claims(this.pool, id);
      // A host that can have no second connection is of no use.
      await this.pool.use(async () => {});
      // Only now, since the heartbeat has not begun, and a process that is starting is busy.
      await connection.run(plain(`SET idle_session_timeout = ${timeoutMs}; SET tcp_user_timeout = ${timeoutMs}`));
      this.others = await this.callRoll(timeoutMs);
    } catch (thrown) {
      // A pooler's backend outlives the connection, and would keep this host's lock and settings for its other clients.
      if (codeOf(thrown) === "CH005") await connection.run(plain("DISCARD ALL"), FAREWELL_MS).catch(() => {});
      this.end(thrown);
      throw thrown;
    }
  }

  /** From here on it signals. */
  start(): void {
    const { presenceTimeoutMs } = this.server;
    const beatMs = Math.min(BEAT_MS, presenceTimeoutMs / 5);
    let beats = 0;
    // Silence is counted in beats, of which a blocked event loop has one however long it was blocked. The host gives up
    // a beat before the server would.
    this.timer = setInterval(() => {
      if (this.talk && ++this.silentBeats >= presenceTimeoutMs / beatMs - 2) {
        return this.end(new Error("it does not answer the heartbeat"));
      }
      this.isTidyingDue ||= ++beats % BEATS_PER_TIDYING === 0;
      this.askForRoll();
      void this.keepHouse();
    }, beatMs).unref();
    const early = this.early ?? [];
    this.early = undefined;
    for (const frame of early) this.receive(frame);
  }

  send(text: string, to = ""): void {
    if (to && !this.others.includes(to)) return;
    this.outbox.add(this.channel + to, text);
    this.speak();
  }

  /** Sends what is left to say, and has the others call the roll, so that they need not wait for a heartbeat. */
  async leave(): Promise<void> {
    clearInterval(this.timer);
    const timer = setTimeout(() => this.end(), FAREWELL_MS);
    if (!this.early) {
      while (this.talk) await this.talk;
      this.talk = this.connection
        .run(plain(`SELECT pg_advisory_unlock_all(); NOTIFY "${this.channel}"`))
        .catch(() => {});
      await this.talk;
    }
    clearTimeout(timer);
    this.end();
  }

  end(why?: unknown): void {
    this.connection.end(why);
  }

  /** After a pause, what waits in the sockets may be from before the server expelled this host. */
  endIfOverdue(): void {
    if (performance.now() - this.heardAt <= this.server.presenceTimeoutMs) return;
    this.end(new Error("this host has not been heard for longer than storage.presenceTimeoutMs"));
  }

  /** With no deadline, since the heartbeat notices silence. */
  private async say<A>(statement: Statement<A>, withinMs: number | null = null): Promise<A> {
    const sentAt = performance.now();
    const answer = await this.connection.run(statement, withinMs);
    this.heardAt = sentAt;
    this.silentBeats = 0;
    return answer;
  }

  private askForRoll(): void {
    this.isRollDue = true;
    this.speak();
  }

  /** It begins once this turn of the event loop is over, so that the turn's messages go in one statement. */
  private speak(): void {
    this.talk ??= new Promise(setImmediate)
      .then(() => this.sayAll())
      .catch((thrown: unknown) => {
        this.talk = undefined;
        this.end(thrown);
      });
  }

  private async sayAll(): Promise<void> {
    for (;;) {
      const frames = this.outbox.next();
      if (!frames && !this.isRollDue) break;
      // Messages may be lost, as when the server's queue is full.
      if (frames) await this.say(frames).catch((why) => isRefusal(why) || Promise.reject(why));
      if (this.isRollDue) this.setOthers(await this.callRoll(null));
    }
    this.talk = undefined;
  }

  private async callRoll(withinMs: number | null): Promise<ReadonlyArray<string>> {
    this.isRollDue = false;
    this.heard.clear();
    const hosts = await this.say(ROLL, withinMs);
    const own = hosts.find(({ id }) => id === this.id);
    if (own?.pid !== this.pid) throw fault("CH005", "this host's lock is not on its connection");
    if (own.format > FORMAT) throw fault("CH003", `it has format ${own.format}, and this Chela reads up to ${FORMAT}`);
    const stayed = this.others.filter((id) => this.heard.has(id));
    return [...new Set([...hosts.map(({ id }) => id), ...stayed])].filter((id) => id !== this.id);
  }

  private setOthers(ids: ReadonlyArray<string>): void {
    const left = this.others.filter((id) => !ids.includes(id));
    if (left.length === 0 && ids.length === this.others.length) return;
    for (const id of left) this.reader.forget(id);
    this.isTidyingDue ||= left.length > 0;
    this.others = ids.toSorted();
    this.signal({ type: "hosts", ids: this.others });
  }

  /** A notification that is no frame says that a host has come or gone. */
  private receive(frame: string): void {
    if (frame.startsWith(this.id)) return;
    const { from, texts = [] } = this.reader.read(frame) ?? {};
    if (from === undefined) return void this.askForRoll();
    if (!this.others.includes(from)) {
      this.heard.add(from);
      this.setOthers([...this.others, from]);
      this.askForRoll();
    }
    for (const text of texts) this.signal({ type: "message", from, text });
  }

  /** What fails is tried again at a later beat. */
  private async keepHouse(): Promise<void> {
    if (this.isTidying) return;
    this.isTidying = true;
    await this.claims.deleteStrays().catch(() => {});
    if (this.isTidyingDue) {
      this.isTidyingDue = false;
      this.pool.trim();
      await this.pool.run(tidy(this.server.presenceTimeoutMs)).catch(() => {});
    }
    this.isTidying = false;
  }
}
