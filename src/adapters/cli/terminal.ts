import { plainLine, plainText } from "../../domain/text.js";
import { toJson } from "../../domain/tools/result.js";

/** Standard output, kept for the command's answer. Whatever else writes to it, plugins above all, goes to standard error. */
export class Terminal {
  private readonly write = process.stdout.write.bind(process.stdout);
  private handedOver = false;
  private exiting = false;
  private indent = 2;

  constructor(readonly wantsJson: boolean) {
    // One function for good, since a plugin may keep it from import until its command runs.
    process.stdout.write = ((...args: Parameters<typeof this.write>) => {
      if (this.handedOver) return this.write(...args);
      process.stderr.write(...args);
      // Standard output would never emit the `drain` that a writer waits for after `false`.
      return true;
    }) as typeof this.write;
    // A reader such as `head` may stop listening.
    for (const stream of [process.stdout, process.stderr]) stream.on("error", () => {});
  }

  /** Calls `listener` if something other than `exit`, or a plugin's own command, ends the process. */
  onForeignExit(listener: () => void): void {
    process.on("exit", () => this.exiting || this.handedOver || listener());
  }

  /** For a plugin's own command, whose output is the answer. */
  handOver(): void {
    this.handedOver = true;
  }

  raw(text: string): void {
    this.write(text);
  }

  /** Text from plugins cannot drive the terminal. */
  print(...lines: ReadonlyArray<string>): void {
    this.write(`${plainText(lines.join("\n"))}\n`);
  }

  /** For a command whose answer is a stream: from now on each JSON value, a failure's too, takes one line. */
  useJsonLines(): void {
    this.indent = 0;
  }

  json(value: unknown): void {
    this.write(`${toJson(value, this.indent)}\n`);
  }

  /** Exits once all is written, whatever timers and sockets plugins have left open. */
  async exit(code: number): Promise<never> {
    this.exiting = true;
    await Promise.all([
      new Promise((done) => this.write("", done)),
      new Promise((done) => process.stderr.write("", done)),
    ]);
    process.exit(code);
  }
}

/** Tells how long work is going, apart from the command's answer. */
export const progress = (line: string): void => void process.stderr.write(`${plainLine(line)}\n`);

/** Rows as lines with their columns aligned. */
export const table = (rows: ReadonlyArray<ReadonlyArray<string>>): ReadonlyArray<string> => {
  const cells = rows.map((row) => row.map(plainLine));
  const width = (column: number): number => Math.max(...cells.map((row) => row[column]?.length ?? 0));
  const widths = cells[0]?.map((_cell, column) => width(column)) ?? [];
  return cells.map((row) =>
    row
      .map((cell, column) => cell.padEnd(widths[column] ?? 0))
      .join("  ")
      .trimEnd(),
  );
};

export const clip = (text: string, length: number): string => {
  const letters = [...plainLine(text)];
  return letters.length > length ? `${letters.slice(0, length - 1).join("")}…` : letters.join("");
};

/** For a command that is printed for the user to paste. */
export const shellWord = (text: string): string =>
  /^[\w./:-]+$/.test(text) ? text : `'${text.replaceAll("'", "'\\''")}'`;
