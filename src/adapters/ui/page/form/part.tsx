import type { VNode } from "preact";
import { useId, useRef, useState } from "preact/hooks";
import { childrenOf, formatPath, getIn, type Issue, type Path, startsWith } from "../../../../domain/data.js";
import { Control } from "./controls.js";
import { asJson, blankOf, readDraft, Typed } from "./draft.js";
import { type Field, fieldOf, type Source } from "./fields.js";

/** What all the parts of one form share. */
export interface Form extends Source {
  readonly initial: unknown;
  readonly issues: ReadonlyArray<Issue>;
  readonly change: (path: Path, draft: unknown) => void;
  readonly complain: (issues: ReadonlyArray<Issue>) => void;
}

interface Place {
  readonly form: Form;
  readonly path: Path;
  readonly draft: unknown;
}

type GroupProps<Kind> = Place & { readonly field: Field & { readonly kind: Kind } };

/** The button that was pressed is about to go, so the focus moves to what held it. */
const keepFocus = ({ currentTarget }: Event): void =>
  (currentTarget as HTMLElement).closest(".part")?.parentElement?.closest<HTMLElement>(".part")?.focus();

const Items = ({ form, path, draft, field }: GroupProps<"list">): VNode => {
  const items = childrenOf(draft).map(([, item]) => item);
  const remove = (index: number): void => {
    const isSpare = items.length === 1 && getIn(form.initial, path) === undefined && typeof path.at(-1) === "string";
    form.change(path, isSpare ? undefined : items.toSpliced(index, 1));
  };
  const add = (): void => form.change(path, [...items, blankOf(fieldOf(form, field.item, [...path, items.length]))]);
  return (
    <>
      {items.map((item, index) => (
        <Part
          key={index}
          form={form}
          schema={field.item}
          path={[...path, index]}
          draft={item}
          onRemove={() => remove(index)}
        />
      ))}
      <div class="row">
        <button type="button" aria-label={`Add to ${field.label}`} onClick={add}>
          Add
        </button>
        {draft === undefined && <small>{field.placeholder}</small>}
      </div>
    </>
  );
};

const NewKey = ({ form, path, draft, field }: GroupProps<"object">): VNode => {
  const [name, setName] = useState("");
  const isFree = name !== "" && getIn(draft, [name]) === undefined;
  const add = (event: Event): void => {
    event.preventDefault();
    if (!isFree) return;
    const schema = field.members.find(({ key }) => key === name)?.schema ?? field.rest;
    form.change([...path, name], blankOf(fieldOf(form, schema, [...path, name])));
    setName("");
  };
  return (
    <div class="row">
      <input
        aria-label={`New key in ${field.label}`}
        placeholder="New key"
        value={name}
        onInput={(event) => setName(event.currentTarget.value)}
        onKeyDown={(event) => event.key === "Enter" && add(event)}
      />
      <button type="button" aria-label={`Add to ${field.label}`} aria-disabled={!isFree} onClick={add}>
        Add
      </button>
    </div>
  );
};

const Members = (props: GroupProps<"object">): VNode => {
  const { form, path, draft, field } = props;
  const place = (key: string | number) => ({ form, path: [...path, key], draft: getIn(draft, [key]) });
  const members = field.members
    .map((member) => ({ ...member, notes: fieldOf(form, member.schema, [...path, member.key]) }))
    .sort((a, b) => a.notes.order - b.notes.order);
  const advanced = members.filter(({ notes, isRequired }) => notes.isAdvanced && !isRequired);
  const others = childrenOf(draft).filter(
    ([key, child]) => child !== undefined && !members.some((one) => one.key === key),
  );
  const show = ({ key, schema, isRequired }: (typeof members)[number]): VNode => (
    <Part key={key} {...place(key)} schema={schema} isRequired={isRequired} />
  );
  // Once opened for a complaint it stays open, or it would close on the user who is mending it.
  const isOpen = useRef(false);
  isOpen.current ||= form.issues.some((issue) => advanced.some(({ key }) => startsWith(issue.path, [...path, key])));
  return (
    <>
      {members.filter((member) => !advanced.includes(member)).map(show)}
      {others.map(([key]) => (
        <Part key={key} {...place(key)} schema={field.rest} onRemove={() => form.change([...path, key], undefined)} />
      ))}
      {field.rest && <NewKey {...props} />}
      {members.length + others.length === 0 && !field.rest && <p class="quiet">The schema names no fields.</p>}
      {advanced.length > 0 && (
        <details open={isOpen.current}>
          <summary>Advanced</summary>
          <div class="inside stack">{advanced.map(show)}</div>
        </details>
      )}
    </>
  );
};

interface Props extends Place {
  readonly schema: unknown;
  readonly isRequired?: boolean;
  readonly onRemove?: () => void;
}

/** One field with its label, notes and complaints, and the fields inside it. */
export const Part = ({ form, schema, path, draft, isRequired = false, onRemove }: Props): VNode => {
  const id = useId();
  const isTyped = draft instanceof Typed;
  const fitting = fieldOf(form, schema, path, isTyped ? draft.value : draft);
  const field = isTyped && draft.kind !== "choice" ? { ...fitting, kind: draft.kind } : fitting;
  const [isRoot, isGroup, isJson] = [path.length === 0, ["object", "list"].includes(field.kind), field.kind === "json"];
  // A schema may contain itself, so deeper objects are shown only once they exist.
  const isFolded = field.kind === "object" && draft === undefined && path.length > 1;
  const issues = form.issues.filter(
    (issue) => startsWith(issue.path, path) && (issue.path.length === path.length || !isGroup || isFolded),
  );

  const canSwitch = isJson ? fieldOf(form, schema, path).kind !== "json" : isRoot || field.isMixed;
  const switchView = (): void => {
    const { value, issues } = readDraft(draft, form.initial, path);
    if (issues.length > 0) form.complain(issues);
    else if (!isJson) form.change(path, asJson(value));
    else if (fitting.kind === "json")
      form.complain([{ path, message: "can be shown only as JSON, unless it is cleared" }]);
    else form.change(path, value ?? (typeof path.at(-1) === "number" || onRemove ? blankOf(fitting) : value));
  };

  const place = { form, path, draft };
  const aria = {
    id,
    "aria-describedby": `${id}-notes`,
    "aria-invalid": issues.length > 0,
    "aria-required": isRequired,
  };
  const key = path.at(-1);
  const label = isRoot && isJson ? "JSON" : field.label;
  const notes = (
    <div id={`${id}-notes`} class="notes">
      {issues.map((issue) => (
        <p key={formatPath(issue.path)} class="complaint">
          {formatPath(issue.path.slice(path.length)) || "This"} {issue.message}.
        </p>
      ))}
      {!isRoot && (
        <small>
          {[field.help, field.limits.replace(/^./, (first) => first.toUpperCase())].filter(Boolean).join("\n")}
        </small>
      )}
    </div>
  );
  return (
    <div
      class="part field"
      tabIndex={-1}
      {...(isGroup && !isRoot && { role: "group", "aria-labelledby": `${id}-label` })}
    >
      <div class="row heading">
        {isGroup ? !isRoot && <strong id={`${id}-label`}>{label}</strong> : <label for={id}>{label}</label>}
        {typeof key === "string" && key !== label && <code class="quiet">{key}</code>}
        {isRequired && <small>required</small>}
        <span class="row">
          {canSwitch && (
            <button type="button" class="link" onClick={switchView}>
              {isJson ? `Edit as ${isRoot ? "fields" : "a field"}` : isRoot ? "Edit as JSON" : "Use JSON"}
            </button>
          )}
          {onRemove && (
            <button
              type="button"
              class="link"
              aria-label={`Remove ${label}`}
              onClick={(event) => {
                keepFocus(event);
                onRemove();
              }}
            >
              Remove
            </button>
          )}
        </span>
      </div>
      {!isGroup && (
        <Control
          field={field}
          draft={draft}
          mask={form.mask}
          aria={aria}
          onChange={(next) => form.change(path, next)}
        />
      )}
      {notes}
      {isGroup && (
        <div class={isRoot ? "stack" : "inside stack"}>
          {field.kind === "list" && <Items {...place} field={field} />}
          {field.kind === "object" && !isFolded && <Members {...place} field={field} />}
          {isFolded && (
            <div class="row">
              <button
                type="button"
                aria-label={`Fill in ${label}`}
                onClick={({ currentTarget }) => {
                  currentTarget.closest<HTMLElement>(".part")?.focus();
                  // A member that is not there, so that the object is left out unless something is typed in it.
                  form.change(path, { "": undefined });
                }}
              >
                Fill in
              </button>
            </div>
          )}
        </div>
      )}
    </div>
  );
};
