import { randomBytes } from "node:crypto";
import type { LinkSignal, LinkTally, StoreLink } from "../../../domain/storage/link.js";
import type { StorageError } from "../../../domain/storage/records.js";
import { storageError, storeClosed } from "../../../domain/storage/rules.js";
import { explain, mayPass } from "./failures.js";
import { Presence } from "./presence.js";
import type { Server } from "./server.js";

const FIRST_RETRY_MS = 50;
const LAST_RETRY_MS = 1_000;

const newId = (): string => randomBytes(6).toString("hex");

/** A host's place among the others. It joins when first needed, and again whenever it has lost the server. */
export class Link implements StoreLink {
  /** The stay in force, while the link is up. */
  presence: Presence | undefined;
  /** What calls are refused with, while it is down. */
  refusal: StorageError | undefined;
  isClosed = false;
  readonly tally: LinkTally = { statements: 0, outages: 0 };
  private readonly listeners = new Set<(signal: LinkSignal) => void>();
  private ownId = newId();
  private latest?: Presence;
  private firstTry?: Promise<void>;
  private retry?: NodeJS.Timeout;

  /** `onTrouble` hears why the link is down, at each try, and then nothing once it is up. */
  constructor(
    private readonly server: Server,
    private readonly onTrouble: (trouble: StorageError | undefined) => void = () => {},
  ) {}

  readonly id = (): string => this.ownId;
  readonly others = (): ReadonlyArray<string> => this.presence?.others ?? [];
  readonly isUp = (): boolean => {
    this.presence?.endIfOverdue();
    return this.presence !== undefined;
  };
  readonly send = (text: string, to?: string): void => this.presence?.send(text, to);

  readonly listen = (listener: (signal: LinkSignal) => void): (() => void) => {
    this.listeners.add(listener);
    return () => void this.listeners.delete(listener);
  };

  readonly open = async (): Promise<StorageError | undefined> => {
    this.firstTry ??= this.join(0);
    await this.firstTry;
    return this.refusal && !mayPass(this.refusal) ? this.refusal : undefined;
  };

  /** It waits only for the very first try. */
  async present(): Promise<Presence> {
    if (!this.isUp() && !this.refusal) await this.open();
    if (this.presence) return this.presence;
    throw this.refusal;
  }

  async close(): Promise<void> {
    if (this.isClosed) return;
    this.isClosed = true;
    this.refusal = storeClosed();
    this.presence = undefined;
    this.listeners.clear();
    clearTimeout(this.retry);
    await this.latest?.leave();
  }

  private readonly signal = (signal: LinkSignal): void => {
    for (const listener of [...this.listeners]) listener(signal);
  };

  private async join(waitedMs: number): Promise<void> {
    if (this.isClosed) return;
    const presence: Presence = new Presence(this.server, this.ownId, this.signal, (why) => {
      if (this.presence !== presence) return;
      this.presence = undefined;
      this.tally.outages++;
      this.fail(why, FIRST_RETRY_MS, false);
      this.signal({ type: "down" });
    });
    this.latest = presence;
    try {
      await presence.join();
    } catch (thrown) {
      return this.fail(thrown, Math.min(2 * waitedMs || FIRST_RETRY_MS, LAST_RETRY_MS), waitedMs === 0);
    }
    if (this.isClosed) return;
    this.presence = presence;
    this.refusal = undefined;
    this.onTrouble(undefined);
    this.signal({ type: "up" });
    if (presence.others.length > 0) this.signal({ type: "hosts", ids: presence.others });
    presence.start();
  }

  /** Only the first try can fail for good. After it, whatever the cause, the host waits for it to be mended. */
  private fail(thrown: unknown, retryMs: number, isFirst: boolean): void {
    if (this.isClosed) return;
    const trouble = explain(this.server.address, thrown);
    const isFinal = isFirst && !mayPass(trouble);
    this.ownId = newId();
    this.refusal = isFinal ? trouble : storageError("storage_unavailable", trouble.message);
    if (isFinal) return;
    this.onTrouble(trouble);
    this.retry = setTimeout(() => void this.join(retryMs), retryMs).unref();
  }
}
