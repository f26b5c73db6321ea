import * as Effect from "effect/Effect";
import * as Either from "effect/Either";
import * as Layer from "effect/Layer";
import { fillReferences, type Variables } from "../../domain/config/env-references.js";
import { childrenOf, getIn, isRecord, setIn } from "../../domain/data.js";
import type { Problem } from "../../domain/diagnostics/diagnostic.js";
import type { ConfigError } from "../../domain/errors.js";
import { type ConfigDocument, ConfigSource } from "../../services/ports/config-source.js";
import type { Json5Document } from "../json5/read.js";
import { type ConfigFile, type ConfigOptions, resolveConfigFile } from "./environment.js";
import { configError, goneBlank, readConfigFile } from "./files.js";
import { expandIncludes, locateIn } from "./includes.js";
import { documentOf, notAnObject, snapshot } from "./object.js";
import { Stamps } from "./stamps.js";
import { whyReadOnly, writeConfig } from "./write.js";

const NO_FILE: Problem = {
  code: "config_read_only",
  message: "The config was given as an object, so there is no file to write.",
  fix: "Give the path of a config file as `config`.",
};

const objectSource = (config: unknown, variables: Variables): ConfigSource["Type"] => {
  const copy = snapshot(config);
  const write = () => configError(NO_FILE);
  return {
    file: undefined,
    read: Effect.map(copy, (value) => documentOf(value, variables)),
    write,
    asWritten: {
      read: (path) => Effect.map(copy, (value) => ({ value: getIn(value, path), refusal: NO_FILE })),
      write,
    },
  };
};

const fileSource = (file: ConfigFile, variables: Variables): ConfigSource["Type"] => {
  const { note, stamp } = new Stamps();
  let hadSettings = false;
  /** A full disk or a save that was cut off leaves a blank file, and to act on that would drop every restriction. */
  const readTop = (): Either.Either<Json5Document, ConfigError> =>
    Either.flatMap(readConfigFile(file), (top) => {
      if (hadSettings && top.text.trim() === "") return Either.left(goneBlank(file));
      hadSettings = childrenOf(top.value).length > 0;
      return Either.right(top);
    });
  const read = (): Either.Either<ConfigDocument, ConfigError> =>
    Either.gen(function* () {
      note(file.path);
      const sourced = yield* expandIncludes(file.path, yield* readTop(), variables, note);
      if (!isRecord(sourced.value)) return yield* Either.left(notAnObject(sourced.where()));
      return { ...fillReferences(sourced.value, variables), locate: (path) => locateIn(sourced, path) };
    });
  const write = (before: unknown, after: unknown, isSpelt = false): Effect.Effect<void, ConfigError> =>
    Effect.suspend(() => Either.flatMap(readTop(), () => writeConfig(file, before, after, variables, isSpelt)));
  return {
    file: file.path,
    read: Effect.suspend(read),
    stamp,
    write: (before, after) => write(before, after),
    asWritten: {
      read: (path) =>
        Effect.gen(function* () {
          const top = yield* readTop();
          const { value } = yield* expandIncludes(file.path, top, variables);
          return { value: getIn(value, path), refusal: whyReadOnly(file, top, path) };
        }),
      write: (path, before, after) => write(setIn({}, path, before), setIn({}, path, after), true),
    },
  };
};

/** A file is read afresh each time. An object is copied once, when the layer is built. */
export const configSourceLayer = (options: ConfigOptions): Layer.Layer<ConfigSource> =>
  Layer.sync(ConfigSource, () => {
    const variables = options.env ?? process.env;
    const file = resolveConfigFile(options);
    return file ? fileSource(file, variables) : objectSource(options.config, variables);
  });
