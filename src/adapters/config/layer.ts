import * as Effect from "effect/Effect";
import * as Either from "effect/Either";
import * as Layer from "effect/Layer";
import { fillReferences, type Variables } from "../../domain/config/env-references.js";
import { childrenOf, isRecord } from "../../domain/data.js";
import type { ConfigError } from "../../domain/errors.js";
import { type ConfigDocument, ConfigSource } from "../../services/ports/config-source.js";
import type { Json5Document } from "../json5/read.js";
import { type ConfigFile, type ConfigOptions, resolveConfigFile } from "./environment.js";
import { configError, goneBlank, readConfigFile } from "./files.js";
import { expandIncludes, locateIn } from "./includes.js";
import { documentOf, notAnObject, snapshot } from "./object.js";
import { Stamps } from "./stamps.js";
import { writeConfig } from "./write.js";

const objectSource = (config: unknown, variables: Variables): ConfigSource["Type"] => ({
  file: undefined,
  read: Effect.map(snapshot(config), (value) => documentOf(value, variables)),
  write: () =>
    configError({
      code: "config_read_only",
      message: "The config was given as an object, so there is no file to write.",
      fix: "Give the path of a config file as `config`.",
    }),
});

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
  return {
    file: file.path,
    read: Effect.suspend(read),
    stamp,
    write: (before, after) =>
      Effect.suspend(() => Either.flatMap(readTop(), () => writeConfig(file, before, after, variables))),
  };
};

/** A file is read afresh each time. An object is copied once, when the layer is built. */
export const configSourceLayer = (options: ConfigOptions): Layer.Layer<ConfigSource> =>
  Layer.sync(ConfigSource, () => {
    const variables = options.env ?? process.env;
    const file = resolveConfigFile(options);
    return file ? fileSource(file, variables) : objectSource(options.config, variables);
  });
