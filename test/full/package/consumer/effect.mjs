import { nodeHost, Tools } from "chela";
import * as Effect from "effect/Effect";

const program = Effect.gen(function* () {
  const tools = yield* Tools;
  const { details } = yield* tools.invoke("word_count", { text: "one two three" });
  const { _tag } = yield* Effect.flip(tools.invoke("word_count", { text: "PRIVATE KEY" }));
  return { details, refusal: _tag };
});

console.log(JSON.stringify(await Effect.runPromise(Effect.provide(program, nodeHost({ config: process.argv[2] })))));
