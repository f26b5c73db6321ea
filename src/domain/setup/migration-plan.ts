import * as Either from "effect/Either";
import type { MigrationItem } from "../contract/maintenance.js";
import type { Problem } from "../diagnostics/diagnostic.js";
import { listOf, object, oneOf, optional, string, text } from "../shape.js";

/** What the host reads of a plan, or of the result of applying one. */
export const planShape = object({
  items: listOf(object({ id: text, status: oneOf("planned", "migrated", "skipped", "warning", "conflict", "error") })),
  warnings: optional(listOf(string)),
  nextSteps: optional(listOf(string)),
});

export interface Selection {
  readonly item?: ReadonlyArray<string>;
  readonly skill?: ReadonlyArray<string>;
}

interface Selector {
  readonly covers: (item: MigrationItem) => boolean;
  readonly namesOf: (item: MigrationItem) => ReadonlyArray<unknown>;
}

const SELECTORS: Readonly<Record<keyof Selection, Selector>> = {
  item: { covers: () => true, namesOf: ({ id }) => [id] },
  skill: {
    covers: ({ kind }) => kind === "skill",
    namesOf: ({ id, details }) => [id, id.replace(/^skill:/, ""), details?.skillName],
  },
};

const isOpen = ({ status }: MigrationItem): boolean => status === "planned" || status === "conflict";

/** Skips what was not asked for. A name that matches nothing is refused, or a typo would import nothing and succeed. */
export const selectItems = (
  items: ReadonlyArray<MigrationItem>,
  selection: Selection,
): Either.Either<MigrationItem[], Problem> => {
  const unwanted = new Set<MigrationItem>();
  for (const [flag, { covers, namesOf }] of Object.entries(SELECTORS)) {
    const wanted = selection[flag as keyof Selection];
    if (!wanted) continue;
    const covered = items.filter(covers);
    const unknown = wanted.find((name) => !covered.some((item) => namesOf(item).includes(name)));
    if (unknown !== undefined) {
      const ids = covered.map(({ id }) => id).join(", ");
      const fix = ids ? `The ids are: ${ids}.` : `Leave out --${flag}.`;
      return Either.left({ code: "request_invalid", message: `The plan has no ${flag} "${unknown}".`, fix });
    }
    for (const item of covered) if (!wanted.some((name) => namesOf(item).includes(name))) unwanted.add(item);
  }
  return Either.right(
    items.map((item) =>
      unwanted.has(item) && isOpen(item) ? { ...item, status: "skipped", reason: "not selected for migration" } : item,
    ),
  );
};
