import type { RegistrationApi } from "../contract/api.js";
import type { Problem } from "../diagnostics/diagnostic.js";
import { entryKey } from "../plugins/enablement.js";
import { declared, type Manifest } from "../plugins/manifest.js";
import type { Owner } from "../plugins/owner.js";
import { all, filledListOf, matching, oneOf, optional, type Shape, text } from "../shape.js";
import type { Pass } from "./modes.js";

export type Method = keyof RegistrationApi;

export type ArgsOf<M extends Method> = Parameters<RegistrationApi[M]>;

/** One accepted call. `args` are the plugin's own objects, not copies. */
export interface Registration<M extends Method = Method> {
  readonly owner: Owner;
  readonly method: M;
  /** The method that the plugin called, which differs from `method` for an alias. */
  readonly calledAs: Method;
  readonly args: ArgsOf<M>;
  readonly names: ReadonlyArray<string>;
}

/** What happens when a name is taken. */
export type DuplicateRule =
  /** Names do not clash. */
  | "accumulate"
  | "first-wins"
  /** The same plugin replaces its own; another plugin is refused. */
  | "owner-replaces"
  /** The same plugin's repeat is dropped; another plugin is refused. */
  | "owner-repeats"
  /** The same plugin may add more; another plugin is refused. */
  | "owner-adds"
  /** Names are per plugin, and a repeat is refused. */
  | "unique-in-plugin"
  | "last-wins"
  | "last-in-plugin";

/** Why a call is refused. With `throws`, the call throws too, and so fails the plugin unless it catches that. */
export type Refusal = Problem & { readonly throws?: true; readonly level?: "warn" };

export type Group =
  "session.state" | "session.workflow" | "session.controls" | "agent.events" | "runContext" | "lifecycle";

/** All that the host knows of a `register*` method. Every function but `shape` is given arguments that passed `shape`. */
export interface Row<M extends Method> {
  readonly shape: Shape;
  /** The ids that it goes by, in diagnostics and listings. */
  readonly names?: (...args: ArgsOf<M>) => ReadonlyArray<string>;
  /** Manifest and config gates. */
  readonly gate?: (owner: Owner, ...args: ArgsOf<M>) => Refusal | undefined;
  /** Warnings about a call that is accepted. */
  readonly caveats?: (owner: Owner, ...args: ArgsOf<M>) => ReadonlyArray<Problem>;
  readonly duplicate: DuplicateRule;
  /** What must be unique, if not `names`. With neither, all calls share one key. */
  readonly keys?: (...args: ArgsOf<M>) => ReadonlyArray<string>;
  /** A clash that keys cannot express. Completes "It …", and refuses the later one. */
  readonly conflict?: (earlier: ArgsOf<M>, later: ArgsOf<M>) => string | undefined;
  /** What stands when `later` replaces `earlier`, if not `later` alone. */
  readonly combine?: (earlier: Registration<M>, later: Registration<M>) => ArgsOf<M>;
  /** A plugin that is refused as a duplicate loses its later calls of this method too. */
  readonly forfeits?: Method;
  /** Where it is live, if not in `RUNTIME_PASSES`. In any other pass it does nothing. */
  readonly passes?: ReadonlyArray<Pass>;
  /** It also stands under this path on `api`. */
  readonly group?: Group;
  readonly returns?: (owner: Owner, ...args: ArgsOf<M>) => unknown;
  /** The ids that a manifest promises, by which a plugin that waits is loaded when one of them is wanted. */
  readonly offeredBy?: (manifest: Manifest) => ReadonlyArray<string>;
  /** Why nothing in Chela uses it. */
  readonly inactive?: string | ((...args: ArgsOf<M>) => string | undefined);
  /** Whether a call, which may be malformed, was meant to check tool calls. Refusing one can stop a required plugin's host. */
  readonly guards?: (first: unknown) => boolean;
  /** It restricts access, so a host does not serve while it is inactive. */
  readonly restricts?: true;
  /** The key of a plugin's record that lists its names. */
  readonly listedAs?: string;
  /** The kind of capability that it counts as, when a plugin is classed. */
  readonly capability?: string;
  /** It gives users something to call or run, so its plugin is not `hook-only`. */
  readonly surface?: true;
  /** Today's OpenClaw has dropped it, in favour of this. */
  readonly replacedBy?: string;
}

/** A method that is another one with its arguments rearranged. */
export type Alias<M extends Method> = {
  [Target in Method]: {
    readonly aliasOf: Target;
    /** For an argument that the alias needs, and the other method does not. */
    readonly shape?: Shape;
    readonly toArgs: (...args: ArgsOf<M>) => ArgsOf<Target>;
    readonly replacedBy?: string;
  };
}["registerCli" | "registerMemoryCapability"];

/** One row per method of an interface: a missing one does not compile. */
export type Rows<Api> = { readonly [M in keyof Api & Method]: Row<M> | Alias<M> };

/** A wildcard would match no tool, and so switch a guard off without a word. */
export const toolMatcher = optional(
  filledListOf(all(text, matching(/^[^*]+$/, "must be a tool's name; leave the matcher out to match every tool"))),
);

export const scope = oneOf(
  ...["admin", "write", "read", "approvals", "questions", "pairing", "talk", "talk.secrets"].map(
    (name) => `operator.${name}`,
  ),
);

export const byId = (subject: { readonly id: string }): ReadonlyArray<string> => [subject.id.trim()];

/** Refuses ids that the manifest's `contracts.<key>` leaves out. */
export const mustDeclare = (owner: Owner, key: string, ids: ReadonlyArray<string>): Refusal | undefined => {
  const missing = ids.filter((id) => !declared(owner.manifest, key)?.includes(id));
  if (missing.length === 0) return undefined;
  const list = missing.map((id) => `"${id}"`).join(", ");
  return {
    code: "registration_undeclared",
    message: `Refused: the manifest's contracts.${key} does not list ${list}.`,
    fix: `Add ${list} to contracts.${key} in openclaw.plugin.json.`,
  };
};

/** For what sees or changes every tool call: a bundled plugin, or one that the user chose. */
export const mustBeChosen = (owner: Owner): Refusal | undefined =>
  owner.origin === "bundled" || owner.explicitlyEnabled
    ? undefined
    : {
        code: "registration_not_granted",
        message: "Refused: only a plugin that is explicitly enabled may register this.",
        fix: `Set ${entryKey(owner.id, "enabled")} to true.`,
      };

export const reserved = (name: string, holder: string): Refusal => ({
  code: "registration_duplicate",
  message: `Refused: "${name}" is reserved for ${holder}.`,
  fix: "Give it another name.",
});
