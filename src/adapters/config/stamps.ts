import { statSync } from "node:fs";
import * as Either from "effect/Either";

const stateOf = (file: string): string =>
  Either.match(
    Either.try(() => statSync(file, { bigint: true, throwIfNoEntry: false })),
    {
      onLeft: () => "unreadable",
      onRight: (found) => (found ? `${found.ino} ${found.size} ${found.ctimeNs}` : "absent"),
    },
  );

/** Tells whether files have changed since they were first read. Note a file before reading it, so no change is missed. */
export class Stamps {
  private readonly first = new Map<string, string>();

  readonly note = (file: string): void => {
    if (!this.first.has(file)) this.first.set(file, stateOf(file));
  };

  readonly stamp = (): string =>
    [...this.first]
      .map(([file, first]) => {
        const state = stateOf(file);
        return state === first ? "" : `${file} ${state}\n`;
      })
      .join("");
}
