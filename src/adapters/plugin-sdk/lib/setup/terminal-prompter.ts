import { createInterface } from "node:readline";
import { Writable } from "node:stream";
import type { WizardPrompter, WizardSelectParams } from "../../../../domain/contract/channel-setup.js";
import { WizardCancelledError } from "./questions.js";

interface PrompterOptions {
  input?: NodeJS.ReadableStream;
  output?: NodeJS.WritableStream & { columns?: number };
  signal?: AbortSignal;
  /** Applied to all that is shown. */
  redact?: (text: string) => string;
  /** Hears each hidden answer, before anything else does. */
  onSecret?: (answer: string) => void;
  /** In place of a terminal: the next line, which is nothing at the end, and the way past it. */
  piped?: { peek(): Promise<string | undefined>; advance(): void };
}

type Choices<Value> = WizardSelectParams<Value>["options"];

/** A choice is named by its number, its value or its label. */
const choose = <Value>(options: Choices<Value>, answer: string) =>
  (/^\d+$/.test(answer) && options[Number(answer) - 1]) ||
  options.find(({ value, label }) =>
    [value, label].some((name) => String(name).toLowerCase() === answer.toLowerCase()),
  );

/** Asks line by line. The terminal is in raw mode only while a question is open, so Ctrl-C ends the work between two. */
export const createTerminalPrompter = (options: PrompterOptions = {}): WizardPrompter => {
  const { input = process.stdin, output = process.stderr, redact = (text) => text } = options;
  /** A plugin's text cannot drive the terminal. */
  const shown = (text: string): string => redact(String(text)).replace(/[^\P{Cc}\n\t]/gu, "");
  const say = (text: string): void => void output.write(`${shown(text)}\n`);
  /** Lines that were pasted at once answer the questions that follow. */
  const typedAhead: string[] = [];

  const read = (question: string, hidden = false, own?: AbortSignal): Promise<string> =>
    new Promise((resolve, reject) => {
      const signal = AbortSignal.any([options.signal ?? [], own ?? []].flat());
      if (signal.aborted) return reject(new WizardCancelledError());
      const prompt = `${shown(question).replace(/[:：]$/, "")}: `;
      const { piped } = options;
      if (piped) {
        // No answer is shown, since a script that is out of step would give its secret to the wrong question.
        say(prompt);
        signal.addEventListener("abort", () => reject(new WizardCancelledError()));
        return void piped.peek().then((line) => {
          if (line === undefined || signal.aborted) return reject(new WizardCancelledError());
          piped.advance();
          resolve(line);
        }, reject);
      }
      const ready = typedAhead.shift();
      if (ready !== undefined) {
        say(prompt + (hidden ? "" : ready));
        return resolve(ready);
      }
      const echo = hidden ? new Writable({ write: (_chunk, _encoding, done) => done() }) : output;
      const lines = createInterface({ input, output: echo, prompt, terminal: true, historySize: 0, signal });
      // Only now that the terminal's own echo is off.
      if (hidden) output.write(prompt);
      else lines.prompt();
      let isAnswered = false;
      lines.on("line", (line) => {
        if (isAnswered) return void typedAhead.push(line);
        isAnswered = true;
        queueMicrotask(() => lines.close());
        resolve(line);
      });
      lines.on("close", () => {
        if (hidden || !isAnswered) output.write("\n");
        reject(new WizardCancelledError());
      });
    });

  /** Asks until `take` gives a value, and not a complaint. */
  const ask = async <Value>(line: () => Promise<string>, take: (answer: string) => { value: Value } | string) => {
    for (;;) {
      const taken = take(await line());
      if (typeof taken !== "string") return taken.value;
      say(`  ${taken}`);
    }
  };

  const list = <Value>(message: string, choices: Choices<Value>, chosen: ReadonlyArray<Value | undefined>): string => {
    say(message);
    for (const [index, { label, hint }] of choices.entries())
      say(`  ${index + 1}. ${label}${hint ? ` (${hint})` : ""}`);
    return choices.flatMap(({ value }, index) => (chosen.includes(value) ? index + 1 : [])).join(",");
  };

  return {
    intro: async (title) => say(title),
    outro: async (message) => say(message),
    plain: async (message) => say(message),
    note: async (message, title) => say(`\n${title ? `${title}\n` : ""}${String(message).replace(/^/gm, "  ")}\n`),
    progress: (label) => {
      say(label);
      return { update: say, stop: (message) => void (message && say(message)) };
    },
    text: ({ message, initialValue = "", placeholder, validate, sensitive, signal }) => {
      const hint = initialValue ? `[${sensitive ? "as it is" : initialValue}]` : placeholder && `(${placeholder})`;
      return ask(
        () => read(hint ? `${message} ${hint}` : message, sensitive, signal),
        (answer) => {
          const value = answer === "" ? initialValue : answer.trim();
          if (sensitive) options.onSecret?.(value);
          return validate?.(value) || { value };
        },
      );
    },
    confirm: ({ message, initialValue = true }) =>
      ask(
        () => read(`${message} [${initialValue ? "Y/n" : "y/N"}]`),
        (answer) => {
          const word = answer.trim().toLowerCase();
          return /^(?:y|yes|n|no|)$/.test(word) ? { value: word ? word[0] === "y" : initialValue } : "Answer y or n.";
        },
      ),
    select: ({ message, options: choices, initialValue }) => {
      const usual = list(message, choices, [initialValue]) || "1";
      return ask(
        () => read(`Choose one [${usual}]`),
        (answer) => choose(choices, answer.trim() || usual) ?? `Give a number from 1 to ${choices.length}.`,
      );
    },
    multiselect: ({ message, options: choices, initialValues = [] }) => {
      const usual = list(message, choices, initialValues);
      return ask(
        () => read(`Choose any, with commas [${usual || "none"}]`),
        (answer) => {
          const picked = (answer || usual).match(/[^,\s]+/g)?.map((word) => choose(choices, word)) ?? [];
          return picked.every((choice) => choice !== undefined)
            ? { value: [...new Set(picked.map(({ value }) => value))] }
            : `Give numbers from 1 to ${choices.length}.`;
        },
      );
    },
  };
};

/** It asks line by line, with no menus. */
export const createClackPrompter = (output?: NodeJS.WriteStream, signal?: AbortSignal): WizardPrompter =>
  createTerminalPrompter({ output: output ?? process.stdout, signal });
