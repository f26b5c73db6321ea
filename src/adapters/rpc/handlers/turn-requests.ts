import * as Either from "effect/Either";
import { normalizeThinkingLevel, THINKING_LEVELS } from "../../../domain/chat/thinking.js";
import type { Problem } from "../../../domain/diagnostics/diagnostic.js";
import { StorageError } from "../../../domain/storage/records.js";
import type { OperationError } from "../operation-error.js";
import { asOperationError, invalidRequest, refusal } from "../refusals.js";

/** What the methods that start turns have in common. */

export const readThinking = (given: string | undefined): Either.Either<string | undefined, OperationError> => {
  const level = normalizeThinkingLevel(given);
  return given?.trim() && !level
    ? Either.left(invalidRequest("That thinking level is unknown.", `Give one of ${THINKING_LEVELS.join(", ")}.`))
    : Either.right(level);
};

/** A full queue or a failing store is not the caller's fault. */
export const turnRefused = (failure: Problem | OperationError): OperationError =>
  failure instanceof StorageError || failure.code === "turn_queue_full"
    ? refusal("UNAVAILABLE", failure as Problem, { retryAfterMs: 1_000 })
    : asOperationError(failure);
