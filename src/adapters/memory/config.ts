import * as Effect from "effect/Effect";
import * as Either from "effect/Either";
import * as Layer from "effect/Layer";
import { escapeText, type Variables } from "../../domain/config/env-references.js";
import type { OpenClawConfig } from "../../domain/contract/values.js";
import { changedPaths, copyData, getIn, mapStrings, revertIn, setIn } from "../../domain/data.js";
import { ConfigSource } from "../../services/ports/config-source.js";
import { documentOf, snapshot } from "../config/object.js";

/** Stands in for a config file. It outlasts the hosts that read it. */
export interface ConfigCell {
  value: unknown;
}

/** A write changes only the keys that differ, so the others keep their `${NAME}` references and `SecretRef`s. */
export const memoryConfigLayer = (cell: ConfigCell, variables: Variables): Layer.Layer<ConfigSource> =>
  Layer.succeed(ConfigSource, {
    file: undefined,
    read: Effect.suspend(() => Either.map(snapshot(cell.value), (config) => documentOf(config, variables))),
    write: (before: OpenClawConfig, after: OpenClawConfig) =>
      Effect.map(snapshot(after), (next) => {
        const written = mapStrings(next, escapeText);
        cell.value = changedPaths(before, next).reduce((config, path) => revertIn(config, path, written), cell.value);
      }),
    asWritten: {
      read: (path) => Effect.sync(() => ({ value: copyData(getIn(cell.value, path)) })),
      write: (path, _before, after) =>
        Effect.map(snapshot(setIn(cell.value, path, after)), (next) => {
          cell.value = next;
        }),
    },
  });
