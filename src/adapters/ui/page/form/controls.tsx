import type { VNode } from "preact";
import { sameData } from "../../../../domain/data.js";
import { asJson, Typed, typed } from "./draft.js";
import type { Field } from "./fields.js";

interface Props {
  readonly field: Field;
  readonly draft: unknown;
  readonly mask: string | undefined;
  readonly onChange: (draft: Typed) => void;
  /** Ties the control to its label and notes. */
  readonly aria: { readonly id: string } & Readonly<Record<`aria-${string}`, string | boolean>>;
}

const REFERENCE = /^\$\{\w+\}$/;

/** Enter submits, as in a field of one line. With Shift it breaks the line. */
const submitOnEnter = (event: KeyboardEvent): void => {
  if (event.key !== "Enter" || event.shiftKey || event.isComposing) return;
  event.preventDefault();
  (event.currentTarget as HTMLTextAreaElement).form?.requestSubmit();
};

/** The one input of a field that has no fields inside it. */
export const Control = ({ field, draft, mask, onChange, aria }: Props): VNode => {
  const value = draft instanceof Typed ? draft.value : draft;
  if (field.kind === "choice") {
    const { choices, placeholder } = field;
    return (
      <select
        {...aria}
        value={value === undefined ? "" : `#${choices.findIndex((choice) => sameData(choice.value, value))}`}
        onChange={({ currentTarget }) =>
          onChange(new Typed("choice", "", choices[currentTarget.selectedIndex - 1]?.value))
        }
      >
        <option value="">{placeholder ?? "Not set"}</option>
        {choices.map(({ label }, index) => (
          <option key={index} value={`#${index}`}>
            {label}
          </option>
        ))}
      </select>
    );
  }

  const kind = field.kind === "text" || field.kind === "number" ? field.kind : "json";
  const isHidden = kind !== "json" && mask !== undefined && value === mask;
  const opened = kind === "json" ? asJson(value).text : isHidden ? "" : String(value ?? "");
  const text = draft instanceof Typed ? draft.text : opened;
  // A stored secret comes back if what was typed over it is deleted.
  const hidesSecret = isHidden || (draft instanceof Typed && draft.blank !== undefined);
  const enter = (entered: string): void => onChange(typed(kind, entered, hidesSecret ? mask : undefined));
  const common = {
    ...aria,
    value: text,
    spellcheck: false,
    placeholder: isHidden ? "Hidden. Type to replace." : (field.placeholder ?? (kind === "json" ? "JSON" : "")),
    onInput: (event: Event) => enter((event.currentTarget as HTMLInputElement).value),
  };
  if (kind === "json") return <textarea {...common} class="json" rows={2} />;
  if (!field.isSecret && !hidesSecret) {
    return kind === "number" ? <input {...common} /> : <textarea {...common} rows={1} onKeyDown={submitOnEnter} />;
  }

  // A password field would drop the line breaks of a private key.
  const paste = (event: ClipboardEvent): void => {
    const pasted = event.clipboardData?.getData("text") ?? "";
    if (!pasted.trim().includes("\n")) return;
    event.preventDefault();
    enter(pasted);
  };
  return (
    <div class="row">
      <input
        {...common}
        {...(REFERENCE.test(text) ? { type: "text" as const } : { type: "password" as const })}
        autocomplete="new-password"
        onPaste={paste}
      />
      {hidesSecret && (
        <button
          type="button"
          aria-label={`Clear ${field.label}`}
          onClick={() => {
            onChange(typed(kind, ""));
            setTimeout(() => document.getElementById(aria.id)?.focus());
          }}
        >
          Clear
        </button>
      )}
    </div>
  );
};
