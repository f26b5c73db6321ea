import type { ComponentChildren, VNode } from "preact";
import { useState } from "preact/hooks";
import { formatIssues, type Issue, setIn, startsWith } from "../../../../domain/data.js";
import { useTask } from "../parts/action.js";
import { Failure, Notice } from "../parts/states.js";
import { issuesIn, readDraft } from "./draft.js";
import { fieldOf, type Source } from "./fields.js";
import { type Form, Part } from "./part.js";
import "./form.css";

interface Props extends Source {
  /** Any JSON Schema, as a plugin gave it. */
  readonly schema: unknown;
  readonly initial?: unknown;
  /** When it changes, the form starts again from `initial`. By default that is when `initial` does. */
  readonly version?: string;
  readonly submitLabel: string;
  /**
   * Called only with a value that could be read. The form is busy meanwhile, and shows what it rejects with. Each
   * `{ path, message }` in the error's `issues` or `details.issues` is shown at its field too, as are those that
   * it resolves with, where a refusal is an answer.
   */
  readonly onSubmit: (value: unknown) => Promise<ReadonlyArray<Issue>> | Promise<void>;
  readonly onEdit?: () => void;
  readonly isReadOnly?: boolean;
  /** Shown beside the button. */
  readonly children?: ComponentChildren;
}

interface State {
  readonly version: string | undefined;
  readonly draft: unknown;
  readonly issues: ReadonlyArray<Issue>;
  /** Who found fault with it last. */
  readonly critic?: "form" | "gateway";
}

/** It checks only that the text can be read. To judge the value by its schema is the gateway's job. */
export const SchemaForm = (props: Props): VNode => {
  const { schema, hints, mask, submitLabel, onSubmit, onEdit, isReadOnly, children } = props;
  const blank = ["object", "json"].includes(fieldOf(props, schema, []).kind) ? {} : undefined;
  const { initial = blank, version = JSON.stringify(initial) } = props;
  const fresh: State = { version, draft: initial, issues: [] };
  const [stored, setStored] = useState(fresh);
  const current = (state: State): State => (state.version === version ? state : fresh);
  const update = (change: (state: State) => Partial<State>): void =>
    setStored((last) => ({ ...current(last), ...change(current(last)) }));
  const { draft, issues, critic } = current(stored);
  const { isBusy, error, start } = useTask();

  const form: Form = {
    schema,
    hints,
    mask,
    initial,
    issues,
    change: (path, next) => {
      update((last) => ({
        draft: setIn(last.draft, path, next),
        issues: last.issues.filter((issue) => !startsWith(issue.path, path)),
      }));
      onEdit?.();
    },
    complain: (issues) => update(() => ({ issues, critic: "form" })),
  };
  const submit = (event: Event): void => {
    event.preventDefault();
    const { value = blank, issues } = readDraft(draft, initial);
    form.complain(issues);
    if (issues.length > 0) return;
    start(async () => {
      try {
        const found = await onSubmit(value);
        if (found) update(() => ({ issues: found, critic: "gateway" }));
      } catch (refusal) {
        update(() => ({ issues: issuesIn(refusal), critic: "gateway" }));
        throw refusal;
      }
    });
  };

  return (
    <form class="schema-form stack" noValidate onSubmit={submit}>
      <fieldset disabled={isReadOnly}>
        <Part form={form} schema={schema} path={[]} draft={draft} />
      </fieldset>
      <div class="ending stack">
        {critic === "form" && issues.length > 0 ? (
          <Notice tone="bad" title="Correct the marked fields first">
            {formatIssues(issues)}.
          </Notice>
        ) : (
          critic === "gateway" && error !== undefined && <Failure error={error} />
        )}
        {!isReadOnly && (
          <div class="row">
            <button type="submit" class="primary" aria-busy={isBusy}>
              {submitLabel}
            </button>
            {children}
          </div>
        )}
      </div>
    </form>
  );
};
