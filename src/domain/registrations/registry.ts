import type { Problem } from "../diagnostics/diagnostic.js";
import type { Owner } from "../plugins/owner.js";
import type { DuplicateRule, Method, Registration } from "./row.js";
import { rowFor } from "./table.js";

/** Everything that is registered, by method, in load order. It is never changed: `admit` makes a new one. */
export type Registry = ReadonlyMap<Method, ReadonlyArray<Registration>>;

export const emptyRegistry: Registry = new Map();

export const registered = <M extends Method>(registry: Registry, method: M): ReadonlyArray<Registration<M>> =>
  (registry.get(method) ?? []) as unknown as ReadonlyArray<Registration<M>>;

export const registeredBy = (registry: Registry, pluginId: string): ReadonlyArray<Registration> =>
  [...registry.values()].flatMap((list) => list.filter(({ owner }) => owner.id === pluginId));

/** The part of a registry that is one generation's. */
export const ownedBy = (registry: Registry, owner: Owner): Registry =>
  new Map([...registry].map(([method, list]) => [method, list.filter((entry) => entry.owner === owner)]));

/** Works something out from a registry once, and again only when the registry has been replaced. */
export const perRegistry = <A>(derive: (registry: Registry) => A): ((registry: Registry) => A) => {
  let latest: { readonly registry: Registry; readonly value: A } | undefined;
  return (registry) => {
    if (latest?.registry !== registry) latest = { registry, value: derive(registry) };
    return latest.value;
  };
};

type Outcome = "coexist" | "refuse" | "replace" | "drop";

/** What a taken name leads to, when its holder is the same plugin and when it is another. */
const OUTCOMES: Readonly<Record<DuplicateRule, { readonly own: Outcome; readonly other: Outcome }>> = {
  accumulate: { own: "coexist", other: "coexist" },
  "first-wins": { own: "refuse", other: "refuse" },
  "owner-replaces": { own: "replace", other: "refuse" },
  "owner-repeats": { own: "drop", other: "refuse" },
  "owner-adds": { own: "coexist", other: "refuse" },
  "unique-in-plugin": { own: "refuse", other: "coexist" },
  "last-wins": { own: "replace", other: "replace" },
  "last-in-plugin": { own: "replace", other: "coexist" },
};

const knownKeys = new WeakMap<Registration, ReadonlyArray<string>>();

const keysOf = (registration: Registration): ReadonlyArray<string> => {
  let keys = knownKeys.get(registration);
  if (!keys) {
    const row = rowFor(registration.method);
    keys = row.keys?.(...registration.args) ?? (row.names ? registration.names : [""]);
    knownKeys.set(registration, keys);
  }
  return keys;
};

const duplicate = (message: string, holder: Registration, later: Registration): Problem => ({
  code: "registration_duplicate",
  message: `Refused: ${message} (${holder.owner.id === later.owner.id ? "earlier in this plugin" : `in the plugin "${holder.owner.id}"`}).`,
  fix: holder.owner.id === later.owner.id ? "Register it once." : "Rename it, or disable one of the two plugins.",
});

/** The list with `later` in it, or the reason why it cannot be. */
const place = (list: ReadonlyArray<Registration>, later: Registration): ReadonlyArray<Registration> | Problem => {
  const row = rowFor(later.method);
  const outcomes = OUTCOMES[row.duplicate];
  const keys = keysOf(later);
  let replaced: Registration | undefined;
  for (const earlier of row.duplicate === "accumulate" && !row.conflict ? [] : list) {
    const conflict = row.conflict?.(earlier.args, later.args);
    if (conflict) return duplicate(`it ${conflict}`, earlier, later);
    if (!keysOf(earlier).some((key) => keys.includes(key))) continue;
    const outcome = earlier.owner.id === later.owner.id ? outcomes.own : outcomes.other;
    if (outcome === "refuse") return duplicate("it is already registered", earlier, later);
    if (outcome === "drop") return list;
    if (outcome === "replace") replaced ??= earlier;
  }
  if (!replaced) return [...list, later];
  return list.with(list.indexOf(replaced), row.combine ? { ...later, args: row.combine(replaced, later) } : later);
};

interface Admission {
  readonly registry: Registry;
  readonly refused: ReadonlyArray<{ readonly registration: Registration; readonly problem: Problem }>;
}

/** Commits one plugin's draft. A call that clashes is refused, and the rest stand. */
export const admit = (before: Registry, draft: ReadonlyArray<Registration>): Admission => {
  const registry = new Map(before);
  const refused: Admission["refused"][number][] = [];
  const forfeited = new Map<Method, Problem>();
  for (const registration of draft) {
    const { method } = registration;
    const placed = forfeited.get(method) ?? place(registry.get(method) ?? [], registration);
    if (!("code" in placed)) {
      registry.set(method, placed);
      continue;
    }
    refused.push({ registration, problem: placed });
    const { forfeits } = rowFor(method);
    if (forfeits) forfeited.set(forfeits, { ...placed, message: `Refused, because the plugin's ${method} was.` });
  }
  return { registry, refused };
};
