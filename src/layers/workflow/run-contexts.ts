import * as Layer from "effect/Layer";
import { boundedJsonIssue } from "../../domain/bounded-json.js";
import type { JsonValue } from "../../domain/contract/values.js";
import { copyData, isText } from "../../domain/data.js";
import { type RunContextApi, RunContexts } from "../../services/turns/run-contexts.js";

/** A plugin may write under ids of its own, which never end. Past this many, the oldest is forgotten. */
const MAX_OPEN = 10_000;
const MAX_CLOSED = 512;
const MAX_NAMESPACES = 256;

type Namespaces = Map<string, JsonValue>;

const trimmed = (given: unknown): string => (isText(given) ? given.trim() : "");

const keepNewest = (items: Map<string, unknown> | Set<string>, most: number): void => {
  if (items.size > most) items.delete(items.keys().next().value ?? "");
};

export const runContextsLayer: Layer.Layer<RunContexts> = Layer.sync(RunContexts, () => {
  const runs = new Map<string, Map<string, Namespaces>>();
  const closed = new Set<string>();

  const of = (pluginId: string): RunContextApi => {
    const own = (runId: unknown): Namespaces | undefined => runs.get(trimmed(runId))?.get(pluginId);
    return {
      setRunContext: (patch) => {
        const [runId, namespace] = [trimmed(patch?.runId), trimmed(patch?.namespace)];
        if (!runId || !namespace || closed.has(runId)) return false;
        const values = own(runId) ?? new Map();
        if (patch.unset === true) {
          values.delete(namespace);
          return true;
        }
        if (boundedJsonIssue(patch.value) || (values.size >= MAX_NAMESPACES && !values.has(namespace))) return false;
        values.set(namespace, copyData(patch.value));
        runs.set(runId, (runs.get(runId) ?? new Map()).set(pluginId, values));
        keepNewest(runs, MAX_OPEN);
        return true;
      },
      getRunContext: (params) => copyData(own(params?.runId)?.get(trimmed(params.namespace))),
      clearRunContext: (params) => {
        if (params?.namespace === undefined) own(params?.runId)?.clear();
        else own(params.runId)?.delete(trimmed(params.namespace));
      },
    };
  };

  return {
    of,
    open: (runId) => void closed.delete(runId),
    close: (runId) => {
      runs.delete(runId);
      keepNewest(closed.add(runId), MAX_CLOSED);
    },
  };
});
