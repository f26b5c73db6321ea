import { FileSystem } from "@effect/platform/FileSystem";
import * as Effect from "effect/Effect";
import * as Either from "effect/Either";
import { getIn, isRecord } from "../../domain/data.js";
import { formatLocation } from "../../domain/diagnostics/diagnostic.js";
import type { Environment } from "../../services/ports/environment.js";
import { parseJson5 } from "../json5/read.js";
import { DEFAULT_MAX_BYTES, DEFAULT_TIMEOUT_MS, type FileProvider, type Refusal, refuse } from "./providers.js";
import { trustedPath, unreachable } from "./trust.js";

const utf8 = new TextDecoder("utf-8", { fatal: true });

const readText = (path: string, provider: FileProvider): Effect.Effect<string, Refusal, FileSystem> =>
  Effect.gen(function* () {
    const { maxBytes = DEFAULT_MAX_BYTES } = provider;
    const fs = yield* FileSystem;
    const real = yield* trustedPath(path, {
      forbidden: [0o066, "600"],
      linkSetting: "allowInsecurePath",
      settings: provider,
    });
    const { size } = yield* Effect.mapError(fs.stat(real), unreachable(path));
    if (size > maxBytes) return yield* refuse(`${path} has over ${maxBytes} bytes`, "Raise the provider's maxBytes.");
    const bytes = yield* Effect.mapError(fs.readFile(real), unreachable(path));
    return yield* Either.try({
      try: () => utf8.decode(bytes),
      catch: () => ({ reason: `${path} is not UTF-8 text`, fix: "Save it as UTF-8." }),
    });
  });

const followPointer = (path: string, text: string, pointer: string): Either.Either<unknown, Refusal> => {
  const fix = 'Correct the file. If it holds the bare secret, set mode: "singleValue" and use the id "value".';
  const parsed = parseJson5(path, text);
  // Only the position is passed on: even the one character in the parser's message may be a secret's.
  if (Either.isLeft(parsed))
    return refuse(`the JSON is broken or ambiguous at ${formatLocation(parsed.left.location)}`, fix);
  if (!isRecord(parsed.right.value)) return refuse(`${path} does not hold a JSON object`, fix);
  const keys = pointer.split("/").slice(1);
  const value = getIn(
    parsed.right.value,
    keys.map((key) => key.replaceAll("~1", "/").replaceAll("~0", "~")),
  );
  return value === undefined
    ? refuse(`${path} has nothing at that id`, "Correct the id, or add the secret.")
    : Either.right(value);
};

export const fileSecret = (
  id: string,
  provider: FileProvider,
  environment: Environment["Type"],
): Effect.Effect<unknown, Refusal, FileSystem> =>
  Effect.gen(function* () {
    const { mode = "json", timeoutMs = DEFAULT_TIMEOUT_MS } = provider;
    if ((mode === "singleValue") !== (id === "value")) {
      return yield* refuse(
        `the id does not suit the provider's mode, "${mode}"`,
        'Use the id "value" with mode "singleValue", and a JSON pointer with mode "json".',
      );
    }
    const path = environment.resolvePath(environment.configDir, provider.path);
    const text = yield* Effect.timeoutFail(readText(path, provider), {
      duration: timeoutMs,
      onTimeout: () => ({
        reason: `reading ${path} took over ${timeoutMs} ms`,
        fix: "Raise the provider's timeoutMs.",
      }),
    });
    return mode === "singleValue" ? text.replace(/\r?\n$/, "") : yield* followPointer(path, text, id);
  });
