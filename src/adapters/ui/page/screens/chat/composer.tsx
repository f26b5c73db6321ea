import type { VNode } from "preact";
import { useId, useLayoutEffect, useRef, useState } from "preact/hooks";
import { commandKey } from "../../../../../domain/chat/matching.js";
import { useGateway, useLoad } from "../../gateway/hooks.js";
import { Action, useTask } from "../../parts/action.js";
import { Failure } from "../../parts/states.js";
import { useRemembered } from "../../shell/remembered.js";
import { type Conversation, newId } from "./conversation.js";

/** `runId` is set once the text has been tried: the gateway may have taken it, though no answer came. */
interface Draft {
  readonly text: string;
  readonly runId?: string;
}

/** The commands that begin as `text` does. Listing them loads plugins that wait, so it is left until a slash is typed. */
const useSuggestions = (text: string) => {
  const { call } = useGateway();
  const word = /^\/([\w-]*)$/.exec(text)?.[1];
  const isWanted = word !== undefined;
  const { data = [] } = useLoad(
    String(isWanted),
    async (signal) => (isWanted ? (await call("commands.list", {}, { signal })).commands : []),
    { on: ["plugins.changed"] },
  );
  const found = data.filter(({ name }) => isWanted && commandKey(name).startsWith(commandKey(word)));
  const whole = found.filter(({ name }) => commandKey(name) === commandKey(word ?? ""));
  return { suggestions: [...new Set([...whole, ...found])], isWhole: whole.length > 0 };
};

interface Props {
  readonly sessionKey: string;
  readonly isBusy: boolean;
  readonly send: Conversation["send"];
}

export const Composer = ({ sessionKey, isBusy, send }: Props): VNode => {
  const { call } = useGateway();
  const [draft, keep] = useRemembered<Draft>("sessionStorage", `chela.draft.${sessionKey}`, { text: "" });
  const latest = useRef(draft);
  const field = useRef<HTMLTextAreaElement>(null);
  const sending = useTask();
  const id = useId();
  /** Which suggestion is chosen. Escape puts them away until the text changes. */
  const [choice, setChoice] = useState<number | "none">(0);
  const { suggestions, isWhole } = useSuggestions(draft.text);
  const chosen = choice === "none" ? undefined : suggestions[choice];
  const chosenId = chosen && `${id}-${choice}`;
  useLayoutEffect(() => document.getElementById(chosenId ?? "")?.scrollIntoView({ block: "nearest" }), [chosenId]);

  const write = (text: string, runId?: string): void => {
    latest.current = { text, runId };
    keep(latest.current);
    setChoice(0);
  };
  const complete = ({ name, acceptsArgs }: (typeof suggestions)[number]): void =>
    write(`/${name}${acceptsArgs ? " " : ""}`);

  const submit = (): void => {
    const { text, runId = newId() } = latest.current;
    field.current?.focus();
    if (!text.trim()) return;
    sending.start(async () => {
      write(text, runId);
      await send(text, runId);
      // What has been typed meanwhile stays.
      if (latest.current.text.startsWith(text)) write(latest.current.text.slice(text.length));
    });
  };

  const onKeyDown = (event: KeyboardEvent): void => {
    // Safari ends a composition before it tells of the Enter that did so, and gives that key the code 229.
    if (event.isComposing || event.keyCode === 229 || event.shiftKey) return;
    const isTyped = isWhole && choice === 0;
    const move = (by: number) => () => setChoice((Number(choice) + by + suggestions.length) % suggestions.length);
    const keys: Readonly<Record<string, () => void>> = {
      Enter: submit,
      ...(chosen && { ArrowDown: move(1), ArrowUp: move(-1), Escape: () => setChoice("none") }),
      ...(chosen && !isTyped && { Enter: () => complete(chosen), Tab: () => complete(chosen) }),
    };
    if (!keys[event.key]) return;
    event.preventDefault();
    keys[event.key]?.();
  };

  return (
    <div class="chat-composer stack tight">
      {chosen && (
        <div id={id} class="chat-suggestions" role="listbox" aria-label="Commands">
          {suggestions.map((command, at) => (
            <div
              key={command.name}
              id={`${id}-${at}`}
              role="option"
              tabIndex={-1}
              aria-selected={command === chosen}
              onMouseDown={(event) => {
                event.preventDefault();
                complete(command);
              }}
            >
              <code>/{command.name}</code> <small>{command.description}</small>
            </div>
          ))}
        </div>
      )}
      {sending.error !== undefined && <Failure error={sending.error} onRetry={submit} />}
      <textarea
        ref={field}
        rows={2}
        aria-label="Your message"
        aria-autocomplete="list"
        aria-controls={chosen && id}
        aria-activedescendant={chosenId}
        aria-describedby={`${id}-keys`}
        placeholder="A message, or / for the commands"
        value={draft.text}
        onInput={(event) => write(event.currentTarget.value)}
        onKeyDown={onKeyDown}
      />
      <div class="row spread">
        <small id={`${id}-keys`}>Enter sends. Shift+Enter adds a line.</small>
        <div class="row">
          {isBusy && (
            <Action
              scope="operator.write"
              kind="danger"
              run={() => {
                field.current?.focus();
                return call("chat.abort", { sessionKey });
              }}
            >
              Stop
            </Action>
          )}
          <button type="button" class="primary" aria-busy={sending.isBusy} onClick={submit}>
            Send
          </button>
        </div>
      </div>
    </div>
  );
};
