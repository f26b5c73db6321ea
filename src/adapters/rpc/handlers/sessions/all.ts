import * as Effect from "effect/Effect";
import { catalogHandlers } from "./catalogs.js";
import { controlHandlers } from "./controls.js";
import { followingHandlers } from "./following.js";
import { readingHandlers } from "./reading.js";
import { writingHandlers } from "./writing.js";

export const sessionHandlers = Effect.gen(function* () {
  return {
    ...(yield* readingHandlers),
    ...(yield* followingHandlers),
    ...(yield* writingHandlers),
    ...(yield* controlHandlers),
    ...(yield* catalogHandlers),
  };
});
