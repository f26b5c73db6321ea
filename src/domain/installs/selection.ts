import * as Either from "effect/Either";
import type { Problem } from "../diagnostics/diagnostic.js";
import { nearest } from "../text.js";
import type { InstallRecord } from "./records.js";
import { formatSpec, parseNpmSpec } from "./source.js";

/** Which plugins the words of a command mean. */

export const notFound = (id: string, ids: ReadonlyArray<string>): Problem => {
  const guess = nearest(id, ids);
  const fix = guess ? `Did you mean "${guess}"?` : 'Run "chela plugins list" for the ids.';
  return { code: "plugin_not_found", message: `Plugin not found: ${id}.`, fix };
};

export interface Known {
  readonly records: ReadonlyArray<InstallRecord>;
  /** The ids of all the plugins that were found, installed or not. */
  readonly ids: ReadonlyArray<string>;
}

/** The install with this id, else the one from the npm package of this name. */
export const installNamed = ({ records, ids }: Known, word: string): Either.Either<InstallRecord, Problem> => {
  const record = records.find(({ id }) => id === word) ?? records.find(({ resolvedName }) => resolvedName === word);
  if (record) return Either.right(record);
  if (!ids.includes(word)) return Either.left(notFound(word, [...records.map(({ id }) => id), ...ids]));
  return Either.left({
    code: "install_not_tracked",
    message: `"${word}" was not put there by "plugins install".`,
    fix: `Change its files by hand, or run "chela plugins disable ${word}".`,
  });
};

export interface UpdateTarget {
  readonly id: string;
  /** Takes the place of the recorded spec. */
  readonly spec?: string;
}

const targetNamed = (known: Known, word: string): Either.Either<UpdateTarget, Problem> =>
  Either.gen(function* () {
    if (known.records.some(({ id }) => id === word)) return { id: word };
    const spec = yield* parseNpmSpec(word);
    const record = known.records.find(({ resolvedName }) => resolvedName === spec.name);
    if (record) return { id: record.id, spec: formatSpec(spec) };
    const { id, resolvedName } = yield* installNamed(known, spec.name);
    // An id with a version after it.
    return { id, spec: formatSpec({ ...spec, name: resolvedName ?? id }) };
  });

/** Each plugin once, in the order first named. A spec wins over a bare id, and two specs for one plugin are refused. */
export const updateTargets = (
  known: Known,
  words: ReadonlyArray<string>,
): Either.Either<ReadonlyArray<UpdateTarget>, Problem> =>
  Either.gen(function* () {
    const specs = new Map<string, string | undefined>();
    for (const word of words) {
      const { id, spec } = yield* targetNamed(known, word);
      const earlier = specs.get(id);
      if (spec && earlier && spec !== earlier) {
        const message = `${earlier} and ${spec} both name the plugin "${id}".`;
        return yield* Either.left<Problem>({ code: "install_source_invalid", message, fix: "Give one of them." });
      }
      specs.set(id, spec ?? earlier);
    }
    return [...specs].map(([id, spec]) => ({ id, spec }));
  });
