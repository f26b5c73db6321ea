import * as Clock from "effect/Clock";
import * as Effect from "effect/Effect";
import { sessionNotFound } from "../../../../domain/sessions/errors.js";
import { storedKey } from "../../../../domain/sessions/keys.js";
import { previewOf, rowOf, type SessionRow } from "../../../../domain/sessions/rows.js";
import { plainLine } from "../../../../domain/text.js";
import { HostConfig } from "../../../../services/host/host-config.js";
import { SessionEnds } from "../../../../services/sessions/session-ends.js";
import { SessionStore } from "../../../../services/sessions/session-store.js";
import { catalogHost, toolHost } from "../../../presets/cli.js";
import { pageOf } from "../../../sessions/listing.js";
import { CliError } from "../../command-line.js";
import { blameLivePlugins, type Invocation, runOn } from "../../invocation.js";
import { clip, table } from "../../terminal.js";
import type { SessionFlags } from "./sessions.js";

const ALL = 1_000_000_000;

const countIn = (flag: string, given: string | undefined): number | undefined => {
  if (given === undefined) return undefined;
  if (given === "all") return ALL;
  if (/^[1-9]\d{0,8}$/.test(given)) return Number(given);
  throw new CliError({
    code: "request_invalid",
    message: `${flag} is not a whole number from 1 up.`,
    fix: "Correct it.",
  });
};

const find = Effect.fnUntraced(function* (key: string, agentId: string | undefined) {
  const { roster } = yield* HostConfig;
  return (yield* (yield* SessionStore).get(storedKey(roster, key, agentId))) ?? (yield* sessionNotFound(key));
});

const asTable = (rows: ReadonlyArray<SessionRow>): ReadonlyArray<string> =>
  table([
    ["KEY", "UPDATED", "MESSAGES", "MODEL", "LABEL"],
    ...rows.map(({ key, updatedAt, messageCount, model = "", label = "" }) => [
      key,
      new Date(updatedAt).toISOString().replace(/\.\d+/, ""),
      String(messageCount),
      model,
      clip(label, 60),
    ]),
  ]);

export const listSessions = async ({ terminal, options }: Invocation, flags: SessionFlags): Promise<void> => {
  const listing = {
    agentId: flags.agent,
    search: flags.search,
    limit: countIn("--limit", flags.limit),
    activeMinutes: countIn("--active", flags.active),
  };
  const { entries, totalCount, hasMore } = await runOn(
    catalogHost(options),
    Effect.flatMap(SessionStore, (store) =>
      Effect.flatMap(Clock.currentTimeMillis, (now) => pageOf(store, listing, now)),
    ),
  );
  const sessions = entries.map(rowOf);
  if (terminal.wantsJson) terminal.json({ count: sessions.length, totalCount, hasMore, sessions });
  else if (sessions.length === 0) terminal.print("No sessions.");
  else terminal.print(...asTable(sessions), ...(hasMore ? [`${sessions.length} of ${totalCount}; see --limit.`] : []));
};

export const showSession = async (
  { terminal, options }: Invocation,
  key: string,
  flags: SessionFlags,
): Promise<void> => {
  const limit = countIn("--limit", flags.limit) ?? 50;
  const { session, messages } = await runOn(
    catalogHost(options),
    Effect.gen(function* () {
      const entry = yield* find(key, flags.agent);
      const from = Math.max(0, entry.messageCount - limit);
      return { session: rowOf(entry), messages: yield* (yield* SessionStore).messages(entry, from) };
    }),
  );
  if (terminal.wantsJson) return terminal.json({ session, messages });
  const said = previewOf(messages, 4_000).map(({ role, text }) => `\n${role}: ${text.replaceAll("\n", "\n  ")}`);
  terminal.print(...asTable([session]), ...said);
};

/** It loads the plugins, so that they hear of it and clean up. */
export const deleteSession = async (invocation: Invocation, key: string, flags: SessionFlags): Promise<void> => {
  const { terminal, options } = invocation;
  const deleted = await runOn(
    toolHost(options),
    Effect.gen(function* () {
      yield* blameLivePlugins(invocation);
      const { sessionKey } = yield* find(key, flags.agent);
      yield* (yield* SessionEnds).delete(sessionKey);
      return sessionKey;
    }),
  );
  if (terminal.wantsJson) terminal.json({ ok: true, key: deleted, deleted: true });
  else terminal.print(`Deleted ${plainLine(deleted)}.`);
};
