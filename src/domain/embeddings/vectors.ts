import * as Either from "effect/Either";
import { counted } from "../text.js";

const listOf = (value: unknown): unknown[] | undefined =>
  Array.isArray(value) || value instanceof Float32Array || value instanceof Float64Array
    ? Array.from(value)
    : undefined;

/**
 * A provider's answer as `count` vectors of one length, which is `dimensions` if that is known. Each number fits a
 * 32-bit float, as stores keep it. What is wrong with it completes "it gave …".
 */
export const readVectors = (answer: unknown, count: number, dimensions?: number): Either.Either<number[][], string> => {
  if (!Array.isArray(answer)) return Either.left("no list of vectors");
  if (answer.length !== count) return Either.left(`${counted(answer.length, "vector")} for ${counted(count, "text")}`);
  const vectors = Array.from(answer, (vector) => listOf(vector) ?? []);
  const expected = dimensions ?? vectors[0]?.length;
  for (const vector of vectors) {
    if (vector.length === 0) return Either.left("a vector that is empty, or no list of numbers");
    if (vector.length !== expected)
      return Either.left(`a vector of ${counted(vector.length, "dimension")} in place of ${expected}`);
    if (!vector.every((value) => typeof value === "number" && Number.isFinite(Math.fround(value))))
      return Either.left("a vector with a value that is no finite number");
  }
  return Either.right(vectors as number[][]);
};
