import { type ComponentChild, type ComponentChildren, createContext, type VNode } from "preact";
import { useContext, useMemo, useState } from "preact/hooks";
import { fromJson, stringAt } from "../../../../../domain/data.js";
import { Notice } from "../../parts/states.js";
import { Badge, Value } from "../../parts/values.js";
import { linkTo } from "../../shell/route.js";
import type { Row, ToolRow } from "./rows.js";
import type { Transcript } from "./transcript.js";

/** What changes in rows that are otherwise settled. */
interface Surroundings {
  readonly isBusy: boolean;
  readonly progress: Transcript["progress"];
  /** Missing until it has loaded. */
  readonly markdown?: (text: string) => ComponentChild;
}

export const SurroundingsContext = createContext<Surroundings>({ isBusy: false, progress: new Map() });

/** A longer text is shown plain, and cut until the rest is asked for. */
const LONGEST_CHARS = 50_000;
const GIST_CHARS = 200;

const Plain = ({ text }: { readonly text: string }): VNode =>
  text.length > LONGEST_CHARS ? <Value value={text} /> : <p class="chat-plain">{text}</p>;

const Answer = ({ text }: { readonly text: string }): VNode => {
  const { markdown } = useContext(SurroundingsContext);
  return useMemo(
    () => (
      <article class="chat-answer" aria-label="Answer">
        {markdown && text.length <= LONGEST_CHARS ? markdown(text) : <Plain text={text} />}
      </article>
    ),
    [text, markdown],
  );
};

interface FoldProps {
  readonly title: ComponentChildren;
  readonly gist: string;
  readonly state?: ComponentChildren;
  readonly children: ComponentChildren;
}

/** One line, whose body is laid out only once it is opened. */
const Fold = ({ title, gist, state, children }: FoldProps): VNode => {
  const [isOpen, setOpen] = useState(false);
  return (
    <details class="chat-fold" onToggle={(event) => setOpen(event.currentTarget.open)}>
      <summary>
        {title} <small>{gist.slice(0, GIST_CHARS)}</small> {state}
      </summary>
      {isOpen && <div class="stack tight">{children}</div>}
    </details>
  );
};

const ToolCall = ({ row: { id, name, args, result } }: { readonly row: ToolRow }): VNode => {
  const { isBusy, progress } = useContext(SurroundingsContext);
  const told = isBusy && !result ? progress.get(id) : undefined;
  const unfinished = isBusy ? (["info", "under way"] as const) : (["plain", "no result"] as const);
  const [tone, state] = !result
    ? unfinished
    : result.isError
      ? (["bad", "failed"] as const)
      : (["good", "done"] as const);
  const given = useMemo(() => JSON.stringify(args) ?? "", [args]);
  const parts = { Arguments: args, Progress: told, [result?.isError ? "Failure" : "Result"]: result?.text };
  return (
    <Fold
      title={<code>{name}</code>}
      gist={result?.isError ? stringAt(fromJson(result.text), "error") || result.text : (told ?? given)}
      state={<Badge tone={tone}>{state}</Badge>}
    >
      {Object.entries(parts).map(
        ([label, value]) =>
          value !== undefined && (
            <div key={label}>
              <small>{label}</small>
              <Value value={value === "" ? "(nothing)" : value} />
            </div>
          ),
      )}
      <p>
        <a href={linkTo("tools", name)}>Open this tool, and trace a call</a>
      </p>
    </Fold>
  );
};

export const RowView = ({ row }: { readonly row: Row }): VNode => {
  switch (row.kind) {
    case "user":
      return (
        <article class="chat-user" aria-label="Message">
          <Plain text={row.text} />
        </article>
      );
    case "answer":
      return <Answer text={row.text} />;
    case "thinking":
      return (
        <Fold title="Thinking" gist={row.text.trim().split("\n").at(-1) ?? ""}>
          <Plain text={row.text} />
        </Fold>
      );
    case "tool":
      return <ToolCall row={row} />;
    case "problem":
      return (
        <Notice tone="bad" title={row.text}>
          {row.fix} <code>{row.code}</code>
        </Notice>
      );
    case "note":
      return (
        <div class="quiet">
          <Plain text={row.text} />
        </div>
      );
  }
};
