import { defineToolPlugin } from "openclaw/plugin-sdk/tool-plugin";
import { Type } from "typebox";

export default defineToolPlugin({
  id: "word-count",
  name: "Word count",
  description: "Counts words and estimates reading time",
  configSchema: Type.Object(
    { wordsPerMinute: Type.Number({ minimum: 1, default: 230 }) },
    { additionalProperties: false },
  ),
  tools: (tool) => [
    tool({
      name: "word_count",
      description: "Counts the words in a text, and says how long it takes to read.",
      parameters: Type.Object({ text: Type.String() }, { additionalProperties: false }),
      outputSchema: Type.Object({ words: Type.Integer(), seconds: Type.Number() }),
      execute: ({ text }, { wordsPerMinute }) => {
        const words = text.split(/\s+/).filter(Boolean).length;
        return { words, seconds: (words * 60) / wordsPerMinute };
      },
    }),
  ],
});
