import { declared, type Manifest } from "../plugins/manifest.js";
import { anything, args, either, object, type Shape, text } from "../shape.js";
import { RUNTIME_PASSES } from "./modes.js";
import { byId } from "./row.js";

export const inSetupModuleToo = [...RUNTIME_PASSES, "setup-module"] as const;

/** For a row's `offeredBy`: the ids under `contracts.<key>`. */
export const inContract =
  (key: string) =>
  (manifest: Manifest): ReadonlyArray<string> =>
    declared(manifest, key) ?? [];

/** What most providers share: an id that is unique in the host, and the methods that it must have. */
export const provider = (members: Record<string, Shape>) =>
  ({
    shape: args({ provider: object({ id: text, ...members }) }),
    names: byId,
    duplicate: "first-wins",
  }) as const;

/** The same, where a function that makes the provider will do. Its id is then not known until it is called. */
export const providerOrFactory = (members: Record<string, Shape>) => ({
  ...provider(members),
  shape: args({ provider: either((given) => typeof given === "function", anything, object({ id: text, ...members })) }),
  names: (given: { id: string } | ((context: never) => unknown)) => (typeof given === "function" ? [] : byId(given)),
});
