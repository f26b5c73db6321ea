/** A config as plain data. Nothing here needs a file system. */
import * as Either from "effect/Either";
import { fillReferences, type Variables } from "../../domain/config/env-references.js";
import type { OpenClawConfig } from "../../domain/contract/values.js";
import { childrenOf, copyData, isRecord, nestsDeeperThan } from "../../domain/data.js";
import type { Problem } from "../../domain/diagnostics/diagnostic.js";
import { ConfigError } from "../../domain/errors.js";
import type { ConfigDocument } from "../../services/ports/config-source.js";
import { MAX_DEPTH } from "../json5/limits.js";

export const INCLUDE = "$include";

export const hasInclude = (value: unknown): boolean =>
  childrenOf(value).some(([key, child]) => key === INCLUDE || hasInclude(child));

export const notAnObject = (location: Problem["location"]): ConfigError =>
  ConfigError.from({
    code: "config_invalid",
    message: "The config is not an object.",
    fix: "Give keys and values between braces, such as { plugins: {} }.",
    location,
  });

/** A checked copy. */
export const snapshot = (config: unknown): Either.Either<OpenClawConfig, ConfigError> => {
  const invalid = (message: string, fix: string) =>
    Either.left(ConfigError.from({ code: "config_invalid", message, fix }));
  if (!isRecord(config)) return Either.left(notAnObject(undefined));
  if (nestsDeeperThan(config, MAX_DEPTH)) {
    return invalid(`The config contains itself, or nests more than ${MAX_DEPTH} deep.`, "Pass plain JSON data.");
  }
  if (hasInclude(config)) {
    return invalid("$include works only in a config file.", "Pass the file's path, or merge the objects yourself.");
  }
  return Either.right(copyData(config));
};

export const documentOf = (config: OpenClawConfig, variables: Variables): ConfigDocument => ({
  ...fillReferences(config, variables),
  locate: () => undefined,
});
