import { formatIssues, getIn, isText } from "../data.js";
import type { Problem } from "../diagnostics/diagnostic.js";
import { notPortable } from "../plugins/gaps.js";
import type { Owner } from "../plugins/owner.js";
import { type Pass, RUNTIME_PASSES } from "./modes.js";
import type { ArgsOf, Method, Refusal, Registration } from "./row.js";
import { aliasFor, rowFor } from "./table.js";

export type Verdict =
  | { readonly kind: "accepted"; readonly registration: Registration; readonly caveats: ReadonlyArray<Problem> }
  | { readonly kind: "refused"; readonly label: string; readonly refusal: Refusal }
  /** The method is not live in this pass. */
  | { readonly kind: "skipped" };

export const labelOf = (method: string, names: ReadonlyArray<string>): string => `${method}(${names.join(", ")})`;

/** For a call that has not passed its shape check, and so cannot be asked for its names. */
export const guessLabel = (method: string, [first]: ReadonlyArray<unknown>): string =>
  labelOf(method, [first, ...["name", "id", "path"].map((key) => getIn(first, [key]))].filter(isText).slice(0, 1));

export const inactiveProblem = (reason: string): Problem => ({
  code: "registration_inactive",
  message: `It is inactive: ${reason}.`,
  fix: "No setting changes this. The compatibility page lists what is served.",
});

export const whyInactive = ({ method, args }: Registration): string | undefined => {
  const { inactive } = rowFor(method);
  return typeof inactive === "function" ? inactive(...args) : inactive;
};

/** Judges one call by itself. Clashes with other calls are settled by `admit`. */
export const judge = (owner: Owner, pass: Pass, calledAs: Method, given: ReadonlyArray<unknown>): Verdict => {
  const row = rowFor(calledAs);
  const alias = aliasFor(calledAs);
  if (!(row.passes ?? RUNTIME_PASSES).includes(pass)) {
    if (!RUNTIME_PASSES.includes(pass)) return { kind: "skipped" };
    const problem = inactiveProblem("it counts only in a plugin's setup module");
    const refusal = {
      ...problem,
      level: "warn",
      fix: "Move it to the setup entry, or without one to setup-api.js.",
    } as const;
    return { kind: "refused", label: guessLabel(calledAs, given), refusal };
  }
  const args = (alias ? alias.toArgs(...(given as ArgsOf<Method>)) : given) as ArgsOf<Method>;
  const issue = alias?.shape?.(given) ?? row.shape(args);
  if (issue) {
    const message = `Refused: ${formatIssues([issue])}.`;
    const refusal = { code: "registration_invalid", message, fix: "Correct the call in the plugin's code." } as const;
    return { kind: "refused", label: guessLabel(calledAs, given), refusal };
  }
  const names = row.names?.(...args) ?? [];
  const refusal = row.gate?.(owner, ...args);
  if (refusal) return { kind: "refused", label: labelOf(calledAs, names), refusal };
  // A bundled plugin ships with its host, so it owes no other host anything.
  const replacedBy = owner.origin === "bundled" ? undefined : (alias ?? row).replacedBy;
  return {
    kind: "accepted",
    registration: { owner, method: alias?.aliasOf ?? calledAs, calledAs, args, names },
    caveats: [
      ...(row.caveats?.(owner, ...args) ?? []),
      ...(replacedBy
        ? [notPortable(`method ${calledAs}`, `api.${calledAs} has been removed.`, `Use ${replacedBy}.`)]
        : []),
    ],
  };
};
