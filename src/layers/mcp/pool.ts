import type * as Clock from "effect/Clock";
import * as Deferred from "effect/Deferred";
import * as Duration from "effect/Duration";
import * as Effect from "effect/Effect";
import * as Either from "effect/Either";
import * as Exit from "effect/Exit";
import type * as Fiber from "effect/Fiber";
import * as FiberId from "effect/FiberId";
import { type CacheLimits, nextIdleAt, toClose } from "../../domain/mcp/cache.js";
import { CLOSED, type Connection, type ConnectionEvent, isValid, step } from "../../domain/mcp/connection.js";
import { type McpError, noRoom, notConnected, withdrawn } from "../../domain/mcp/errors.js";
import type { LiveRoute } from "../../domain/mcp/routes.js";
import type { Held } from "../../domain/mcp/status.js";
import type { Fork } from "../bridge/waits.js";
import { type Connect, Link, type Open } from "./link.js";

/** A call waits for this many attempts at most, so a server that hangs up at once cannot keep it circling. */
const MAX_WAITS = 3;

/** How long a connection is kept from those in line, between the finding of a tool and its call. */
const KEEP_MS = 1_000;

/** Where one connection comes from. */
export interface Source {
  readonly route: LiveRoute;
  /** The session's key, or the requester's. */
  readonly holder: string;
  /** Nothing if the holder may not connect. Equal credentials have equal fingerprints. */
  readonly resolve: Effect.Effect<{ readonly fingerprint: string; readonly connect: Connect } | undefined, McpError>;
  /** Hears how each try at connecting ended, also when nobody waits for it any more. */
  readonly onConnect: (failure?: McpError) => void;
  /** Hears why an attempt failed, at whichever step. */
  readonly onFailure: (failure: McpError) => void;
}

interface Slot extends Pick<Source, "route" | "holder"> {
  readonly key: string;
  state: Connection;
  link?: Link;
  attempt?: { readonly done: Deferred.Deferred<void, McpError>; fiber?: Fiber.RuntimeFiber<unknown, unknown> };
  /** Counts as a user, until the call that it waits for has come. */
  keeper?: Fiber.RuntimeFiber<unknown, unknown>;
  users: number;
  lastUsedAt: number;
}

/**
 * The connections of one kind, one for each server and holder. It acts on what `step` decides. It never holds more
 * transports than its limit: a new one waits in line while the longest idle one closes.
 */
export class Pool {
  /** The longest idle first. */
  private readonly slots = new Map<string, Slot>();
  private readonly links = new Set<Link>();
  private readonly line = new Map<Link, () => void>();
  private alarm: Fiber.RuntimeFiber<unknown, unknown> | undefined;

  constructor(
    private readonly clock: Clock.Clock,
    private readonly fork: Fork,
    private readonly validForMs: number,
    private readonly limits: () => CacheLimits,
  ) {}

  /**
   * `work` starts in the same step in which the credentials are found valid. `locate` is asked again after each wait.
   * With `callFollows`, the connection is not handed on at once, or each caller in a crowd would connect twice.
   */
  use<A>(
    locate: () => Either.Either<Source, McpError>,
    work: (open: Open) => Effect.Effect<A, McpError>,
    callFollows = false,
    waits = 0,
  ): Effect.Effect<A, McpError> {
    return Effect.uninterruptibleMask((restore) => {
      const located = locate();
      if (Either.isLeft(located)) return located.left;
      const source = located.right;
      const slot = this.take(source);
      const next = this.feed(slot, { type: "wanted", now: this.now(), validForMs: this.validForMs });
      if (next === "resolve") this.begin(slot, source);
      const { link, attempt } = slot;
      const open = next === "use" ? link?.enter() : undefined;
      const again = (): Effect.Effect<A, McpError> =>
        waits === MAX_WAITS || !attempt
          ? withdrawn(source.route.server)
          : Effect.zipRight(Deferred.await(attempt.done), this.use(locate, work, callFollows, waits + 1));
      const leave = (): void => {
        if (open) link?.leave();
        if (open && callFollows && this.line.size > 0 && !slot.keeper) this.keep(slot);
        else this.release(slot);
      };
      return Effect.ensuring(restore(open ? work(open) : again()), Effect.sync(leave));
    });
  }

  /** A server's connections as they stand, with nothing of whose they are. */
  held(route: LiveRoute): ReadonlyArray<Held> {
    return [...this.slots.values()]
      .filter((slot) => slot.route === route)
      .map(({ state, link }) => ({ phase: state.phase, specs: link?.known ?? [] }));
  }

  /** Takes these connections out at once. The Effect waits until their transports have closed. */
  retire(which: (slot: Pick<Source, "route" | "holder">) => boolean, how: "drain" | "cut"): Effect.Effect<void> {
    const links = [...this.slots.values()].filter(which).flatMap((slot) => this.remove(slot, how) ?? []);
    return Effect.forEach(links, ({ closed }) => Deferred.await(closed), { discard: true });
  }

  /** As `retire`, for all of them, and for those that are draining too. */
  close(): Effect.Effect<void> {
    this.retire(() => true, "cut");
    const links = [...this.links];
    for (const link of links) link.end("cut");
    return Effect.forEach(links, ({ closed }) => Deferred.await(closed), { discard: true });
  }

  private now(): number {
    return this.clock.unsafeCurrentTimeMillis();
  }

  private take({ route, holder }: Source): Slot {
    const key = `${route.server.safeName} ${holder}`;
    const slot = this.slots.get(key) ?? { key, route, holder, state: CLOSED, users: 0, lastUsedAt: this.now() };
    this.slots.set(key, slot);
    slot.users++;
    slot.keeper?.unsafeInterruptAsFork(FiberId.none);
    return slot;
  }

  private keep(slot: Slot): void {
    slot.keeper = this.fork(this.clock.sleep(Duration.millis(KEEP_MS)));
    slot.keeper.addObserver(() => {
      slot.keeper = undefined;
      this.release(slot);
    });
  }

  private release(slot: Slot): void {
    slot.users--;
    slot.lastUsedAt = this.now();
    if (this.slots.get(slot.key) !== slot) return;
    this.slots.delete(slot.key);
    if (slot.users > 0 || slot.state !== CLOSED) this.slots.set(slot.key, slot);
    if (this.line.size > 0) this.balance();
  }

  private remove(slot: Slot, how: "drain" | "cut"): Link | undefined {
    const { link, attempt } = slot;
    this.slots.delete(slot.key);
    slot.link = undefined;
    for (const fiber of [attempt?.fiber, slot.keeper]) fiber?.unsafeInterruptAsFork(FiberId.none);
    link?.end(how);
    return link;
  }

  private feed(slot: Slot, event: ConnectionEvent) {
    const { state, next, end } = step(slot.state, event);
    slot.state = state;
    const { link } = slot;
    if (end) {
      slot.link = undefined;
      link?.end(end);
    } else if (link && state.phase === "ready") link.grant = state;
    return next;
  }

  /** The attempt counts as a user, and is the pool's own: a caller that gives up does not end it for the others. */
  private begin(slot: Slot, source: Source): void {
    const attempt: Slot["attempt"] = { done: Deferred.unsafeMake(FiberId.none) };
    slot.attempt = attempt;
    slot.users++;
    attempt.fiber = this.fork(
      Effect.tapError(this.attempt(slot, source), (failure) => Effect.sync(() => source.onFailure(failure))),
    );
    attempt.fiber.addObserver((exit) => {
      attempt.fiber = undefined;
      if (Exit.isFailure(exit) && slot.attempt === attempt) this.feed(slot, { type: "failed" });
      // Those who waited for an attempt that was called off look for the server again.
      Deferred.unsafeDone(attempt.done, Exit.isInterrupted(exit) ? Exit.void : (exit as Exit.Exit<void, McpError>));
      this.release(slot);
    });
  }

  private attempt(slot: Slot, source: Source): Effect.Effect<void, McpError> {
    return Effect.gen(this, function* () {
      const { server } = source.route;
      const found = yield* source.resolve;
      if (!found) {
        this.feed(slot, { type: "revoked" });
        return yield* notConnected(server);
      }
      if (this.feed(slot, { type: "resolved", fingerprint: found.fingerprint }) !== "connect") return;

      const link: Link = new Link(server, this.fork, () => {
        this.links.delete(link);
        this.balance();
      });
      link.grant = slot.state;
      slot.link = link;
      let isLost = false;
      const onLost = (): void => {
        isLost = true;
        if (slot.link !== link) return;
        this.feed(slot, { type: "lost" });
        if (slot.users === 0) this.slots.delete(slot.key);
      };
      const mayAct = (): boolean => isValid(link.grant, this.now(), this.validForMs);
      yield* Effect.timeoutFail(this.room(link), {
        duration: server.connectionTimeoutMs,
        onTimeout: () => noRoom(server, this.limits().most),
      });
      // The wait for room may outlast the credentials. Those who wait then ask for them again.
      if (!mayAct()) return void this.feed(slot, { type: "failed" });
      yield* Effect.tapError(link.connect(found.connect, mayAct, onLost), (failure) =>
        Effect.sync(() => source.onConnect(failure)),
      );
      source.onConnect();
      this.feed(slot, { type: "connected" });
      if (isLost) onLost();
    });
  }

  private room(link: Link): Effect.Effect<void> {
    return Effect.async((resume) => {
      this.line.set(link, () => resume(Effect.void));
      this.balance();
      return Effect.sync(() => this.line.delete(link));
    });
  }

  /** Closes what is idle or in excess, lets in as many as there is room for, and comes back when the next is idle. */
  balance(): void {
    const { most, idleMs } = this.limits();
    const staying = [...this.links].filter(({ isEnding }) => !isEnding).length;
    const open = [...this.slots.values()].filter(({ link }) => link);
    for (const slot of toClose(open, staying + this.line.size - most, this.now() - idleMs)) this.remove(slot, "drain");
    for (const [link, admit] of this.line) {
      if (this.links.size >= most) break;
      this.line.delete(link);
      if (link.isEnding) continue;
      this.links.add(link);
      admit();
    }
    this.alarm?.unsafeInterruptAsFork(FiberId.none);
    const inMs =
      nextIdleAt(
        open.filter(({ link }) => link),
        this.now(),
        idleMs,
      ) - this.now();
    const ring = (): void => {
      this.alarm = undefined;
      this.balance();
    };
    this.alarm = Number.isFinite(inMs)
      ? this.fork(Effect.andThen(this.clock.sleep(Duration.millis(inMs)), ring))
      : undefined;
  }
}
