export const GENERATED = "<!-- Made from the code by `npm run generate`. Do not edit. -->";

export const code = (text: string): string => `\`${text}\``;

export const table = (head: ReadonlyArray<string>, rows: ReadonlyArray<ReadonlyArray<string>>): string =>
  [head, head.map(() => "---"), ...rows].map((cells) => `| ${cells.join(" | ")} |`).join("\n");
