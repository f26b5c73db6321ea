import * as Either from "effect/Either";
import { formatIssues } from "../../domain/data.js";
import type { Problem } from "../../domain/diagnostics/diagnostic.js";
import type { Shape } from "../../domain/shape.js";

/** Fails unless a plugin's argument, which its call knows as `name`, has the shape. */
export const checked = (name: string, shape: Shape, value: unknown): Either.Either<void, Problem> => {
  const issue = shape(value);
  return issue
    ? Either.left({ code: "request_invalid", message: `${formatIssues([issue], [name])}.`, fix: "Correct the call." })
    : Either.void;
};
