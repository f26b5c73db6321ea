import * as Effect from "effect/Effect";
import { closedRoster } from "../../domain/config/agents.js";
import type { SessionEntry } from "../../domain/sessions/entry.js";
import {
  type Candidate,
  overdue,
  type Rules,
  ruleFor,
  rulesOf,
  STATELESS_PREFIX,
} from "../../domain/sessions/retention.js";
import type { StorageError } from "../../domain/storage/records.js";
import { Activity } from "../../services/host/activity.js";
import { HostConfig } from "../../services/host/host-config.js";
import { Reporter } from "../../services/host/reporter.js";
import { Plugins } from "../../services/plugins/plugins.js";
import { Storage } from "../../services/ports/storage.js";
import { Timekeeper } from "../../services/ports/timekeeper.js";
import { SessionStore } from "../../services/sessions/session-store.js";
import { Sessions } from "../../services/sessions/sessions.js";
import { type EndingNeeds, makeEnding } from "./ending.js";
import { claimOn } from "./sessions.js";

const PAGE = 250;

export type PruningNeeds = Activity | EndingNeeds | Sessions | Storage | Timekeeper;

const candidatesUnder = Effect.fnUntraced(function* (rules: Rules, keyPrefix: string | undefined) {
  const store = yield* SessionStore;
  const { breath } = yield* Timekeeper;
  const found: Candidate[] = [];
  for (let fromKey: string | undefined; ; yield* breath) {
    const page = yield* store.list({ orderBy: "key", descending: false, keyPrefix, fromKey, limit: PAGE + 1 });
    for (const entry of page.slice(0, PAGE)) {
      const { agentId, sessionKey, updatedAt } = entry;
      const rule = ruleFor(rules, entry);
      if (rule) found.push({ agentId, sessionKey, updatedAt, rule });
    }
    fromKey = page[PAGE]?.sessionKey;
    if (fromKey === undefined) return found;
  }
});

/** Unlike a delete, it aborts no turn: a session that is held, or has been used since it was read, stays. */
const expire = Effect.fnUntraced(function* (rules: Rules, { sessionKey, updatedAt, rule }: Candidate) {
  if (!(yield* Effect.scoped((yield* Storage).claim(claimOn(sessionKey))))) return undefined;
  const claim = yield* (yield* Sessions).hold(sessionKey);
  yield* Effect.ignore((yield* Plugins).ensure({ for: "hooks" }));
  const isUnchanged = (entry: SessionEntry): boolean => entry.updatedAt === updatedAt && ruleFor(rules, entry) === rule;
  return yield* (yield* makeEnding).remove(sessionKey, claim, isUnchanged);
}, Effect.scoped);

/** One pass, unless another host is making one. It gives way to a drain, and the next pass takes up what it left. */
export const prune: Effect.Effect<void, StorageError, PruningNeeds> = Effect.gen(function* () {
  const activity = yield* Activity;
  const config = yield* HostConfig;
  const reporter = yield* Reporter;
  const { breath } = yield* Timekeeper;
  const { settings } = config;
  const rules = rulesOf(settings);
  if (!(rules.ordinary ?? rules.stateless) || !(yield* (yield* Storage).claim("sessions.prune"))) return;

  const agentIds = [...closedRoster(config.roster).agents.keys()];
  const prefixes = rules.ordinary ? [undefined] : agentIds.map((id) => `agent:${id}:${STATELESS_PREFIX}`);
  const found = yield* Effect.forEach(prefixes, (prefix) => candidatesUnder(rules, prefix));
  let [deleted, spared] = [0, 0];
  for (const candidate of overdue(found.flat(), (yield* Effect.clock).unsafeCurrentTimeMillis())) {
    // A reload may have taken the limits back.
    if (activity.refusal() || config.settings !== settings) break;
    if (candidate.rule.onlyWarns) spared++;
    else if (yield* Effect.zipRight(breath, expire(rules, candidate))) deleted++;
  }

  const source = "sessions";
  if (deleted > 0) reporter.log({ level: "info", source, message: `Old sessions deleted: ${deleted}.` });
  if (spared === 0) return;
  const message = `Sessions past the limits of session.maintenance: ${spared}. With mode: "enforce" they are deleted.`;
  reporter.log({ level: "warn", source, message });
}).pipe(Effect.scoped);
