import type { VNode } from "preact";

interface Props {
  readonly label: string;
  readonly value: string;
  readonly onChange: (value: string) => void;
}

export const Search = ({ label, value, onChange }: Props): VNode => (
  <input
    type="search"
    class="search"
    aria-label={label}
    placeholder={label}
    value={value}
    onInput={(event) => onChange(event.currentTarget.value)}
  />
);

/** Whether each word of `search` is in one of the texts, in any letter case. */
export const isFound = (search: string, ...texts: ReadonlyArray<string | undefined>): boolean => {
  const all = texts.join(" ").toLowerCase();
  return search
    .toLowerCase()
    .split(/\s+/)
    .every((word) => all.includes(word));
};
