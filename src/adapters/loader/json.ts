import { readFileSync } from "node:fs";
import { syntaxError } from "./errors.js";

export const readJson = (file: string): unknown => {
  const text = new TextDecoder().decode(readFileSync(file));
  try {
    return JSON.parse(text);
  } catch (error) {
    const { message } = error as SyntaxError;
    const position = /at position (\d+)/.exec(message);
    if (!position) throw syntaxError(message, { file });
    const lines = text.slice(0, Number(position[1])).split("\n");
    throw syntaxError(message, { file, line: lines.length, column: (lines.at(-1)?.length ?? 0) + 1 });
  }
};
