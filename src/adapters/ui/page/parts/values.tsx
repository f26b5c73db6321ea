import { type ComponentChildren, Fragment, type VNode } from "preact";
import { useState } from "preact/hooks";
import type { Tone } from "./states.js";

export const Badge = ({
  tone = "plain",
  children,
}: {
  readonly tone?: Tone;
  readonly children: ComponentChildren;
}): VNode => (
  <span class="badge" data-tone={tone}>
    {children}
  </span>
);

/** Names with their values. One that has no value is left out. */
export const Facts = ({ facts }: { readonly facts: Readonly<Record<string, ComponentChildren>> }): VNode => (
  <dl class="facts">
    {Object.entries(facts)
      .filter(([, value]) => value || value === 0)
      .map(([name, value]) => (
        <Fragment key={name}>
          <dt>{name}</dt>
          <dd>{value}</dd>
        </Fragment>
      ))}
  </dl>
);

/** Laying out megabytes of text would stall the page. */
const SHOWN_CHARS = 10_000;

/** Text as it is, or anything else as JSON. A long one is cut until the rest is asked for. */
export const Value = ({ value }: { readonly value: unknown }): VNode => {
  const [isWhole, setWhole] = useState(false);
  const text = typeof value === "string" ? value : (JSON.stringify(value, null, 2) ?? "");
  const isCut = !isWhole && text.length > SHOWN_CHARS;
  return (
    <pre>
      {isCut ? `${text.slice(0, SHOWN_CHARS)}… ` : text}
      {isCut && (
        <button type="button" class="link" onClick={() => setWhole(true)}>
          Show all {text.length.toLocaleString()} characters
        </button>
      )}
    </pre>
  );
};

const moment = new Intl.DateTimeFormat(undefined, { dateStyle: "medium", timeStyle: "short" });

/** A moment in the browser's zone, or nothing where there is none. */
export const Time = ({ ms }: { readonly ms: number | null | undefined }): VNode | null => {
  const date = new Date(ms ?? Number.NaN);
  if (Number.isNaN(date.getTime())) return null;
  return (
    <time dateTime={date.toISOString()} title={date.toISOString()}>
      {moment.format(date)}
    </time>
  );
};
