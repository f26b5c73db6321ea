import { text as readAll } from "node:stream/consumers";
import * as Either from "effect/Either";
import { isRecord } from "../../domain/data.js";
import { locatedMessage } from "../../domain/diagnostics/diagnostic.js";
import { parseJson5 } from "../json5/read.js";
import { CliError } from "./command-line.js";

/** JSON5 from the command line, or from standard input for `-`. Nothing is `{}`. */
export const readJsonArgument = async (name: string, given: string | undefined): Promise<unknown> => {
  const text = given === "-" ? await readAll(process.stdin) : given;
  if (!text?.trim()) return {};
  return Either.getOrThrowWith(
    Either.map(parseJson5(name, text), ({ value }) => value),
    (fault) =>
      new CliError({
        code: "request_invalid",
        message: locatedMessage(fault).replace("The file", "The text"),
        fix: `Give a JSON object, quoted for the shell: '{"key": "value"}'.`,
      }),
  );
};

export const readObjectArgument = async (name: string, given: string | undefined): Promise<Record<string, unknown>> => {
  const value = await readJsonArgument(name, given);
  if (isRecord(value)) return value;
  throw new CliError({
    code: "request_invalid",
    message: `${name} needs a JSON object.`,
    fix: `Write '{"key": "value"}'.`,
  });
};
