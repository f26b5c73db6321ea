import * as Effect from "effect/Effect";
import * as Layer from "effect/Layer";
import { fillReferences } from "../../domain/config/env-references.js";
import type { OpenClawConfig } from "../../domain/contract/values.js";
import { getIn, type Path, setIn, startsWith } from "../../domain/data.js";
import { type ConfigDocument, ConfigSource } from "../../services/ports/config-source.js";
import { Environment } from "../../services/ports/environment.js";

export interface ConfigKey {
  readonly path: Path;
  readonly value: unknown;
}

export const keysUnder = (path: Path, values: Readonly<Record<string, unknown>>): ReadonlyArray<ConfigKey> =>
  Object.entries(values).map(([key, value]) => ({ path: [...path, key], value }));

/** Each reading of the file has keys put over it. Only what a plugin changes is ever written back. */
export const overlaid = (
  keysFor: (read: OpenClawConfig) => ReadonlyArray<ConfigKey>,
): Layer.Layer<ConfigSource, never, ConfigSource | Environment> =>
  Layer.effect(
    ConfigSource,
    Effect.zipWith(ConfigSource, Environment, (source, { variables }) => {
      const putOver = (below: ConfigDocument, { path, value }: ConfigKey): ConfigDocument => {
        const filled = fillReferences(setIn({}, path, value) as OpenClawConfig, variables);
        return {
          value: setIn(below.value, path, getIn(filled.value, path)) as OpenClawConfig,
          unresolved: [...below.unresolved.filter((one) => !startsWith(one.path, path)), ...filled.unresolved],
          locate: (asked) => (startsWith(asked, path) ? undefined : below.locate(asked)),
        };
      };
      const read = Effect.map(source.read, (document) => keysFor(document.value).reduce(putOver, document));
      return { ...source, read };
    }),
  );
