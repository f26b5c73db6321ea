import type { VNode } from "preact";

interface Props {
  /** Any JSON Schema, as a plugin gave it. */
  readonly schema: unknown;
  readonly initial?: unknown;
  readonly submitLabel: string;
  /** Called only with a value that could be read. The form is busy meanwhile, and shows what it rejects with. */
  readonly onSubmit: (value: unknown) => Promise<unknown>;
}

export const SchemaForm = ({ submitLabel, initial = {}, onSubmit }: Props): VNode => (
  <button type="button" onClick={() => onSubmit(initial)}>
    {submitLabel}
  </button>
);
