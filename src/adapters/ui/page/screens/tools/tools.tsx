import type { VNode } from "preact";
import { useRef, useState } from "preact/hooks";
import { isText } from "../../../../../domain/data.js";
import { useCall, useGateway } from "../../gateway/hooks.js";
import { Screen } from "../../parts/layout.js";
import { Search } from "../../parts/search.js";
import { Loaded } from "../../parts/states.js";
import { linkTo } from "../../shell/route.js";
import type { ScreenProps } from "../all.js";
import { Descriptors } from "../descriptors/descriptors.js";
import { ToolList, toolsOf } from "./list.js";
import { ToolAbout, ToolCall } from "./tool.js";
import "./tools.css";

const MAIN = "main";
const SUGGESTED_SESSIONS = 20;

const SessionField = ({
  value,
  onChange,
}: {
  readonly value: string;
  readonly onChange: (key: string) => void;
}): VNode => {
  const { data } = useCall("sessions.list", { limit: SUGGESTED_SESSIONS });
  return (
    <label class="row quiet">
      Session
      <input
        list="tool-sessions"
        spellcheck={false}
        placeholder={MAIN}
        defaultValue={value}
        onChange={(event) => onChange(event.currentTarget.value)}
      />
      <datalist id="tool-sessions">
        {data?.sessions.map(({ key }) => (
          <option key={key} value={key} />
        ))}
      </datalist>
    </label>
  );
};

/** The list and each tool share one answer, since a session's agent and plugins' factories decide what is in it. */
export const ToolsScreen = ({ route: [name] }: ScreenProps): VNode => {
  const [search, setSearch] = useState("");
  const [typedKey, setTypedKey] = useState(MAIN);
  const sessionKey = isText(typedKey) ? typedKey.trim() : MAIN;
  const includeHidden = useGateway().can("operator.admin");
  const fresh = useCall("tools.effective", { sessionKey, includeHidden }, { on: ["plugins.changed"] });
  // A change of session must not take away a form that is being filled in.
  const last = useRef(fresh.data);
  last.current = fresh.data ?? last.current;
  const query = { ...fresh, data: last.current };
  const tool = query.data && toolsOf(query.data).find(({ id }) => id === name);
  const isList = name === undefined;

  return (
    <Screen
      title={name ?? "Tools"}
      up={isList ? undefined : { label: "Tools", href: linkTo("tools") }}
      about={isList ? "Open a tool to call it, and see who decides what." : tool && <ToolAbout tool={tool} />}
      actions={
        <>
          {isList && <Search label="Search tools" value={search} onChange={setSearch} />}
          <SessionField value={typedKey} onChange={setTypedKey} />
        </>
      }
    >
      <Loaded query={query}>
        {(offer) =>
          isList ? (
            <ToolList offer={offer} search={search} />
          ) : (
            <ToolCall key={name} name={name} tool={tool} hidden={offer.hidden} sessionKey={sessionKey} />
          )
        }
      </Loaded>
      {(isList || tool?.pluginId) && <Descriptors surface="tool" pluginId={tool?.pluginId} sessionKey={sessionKey} />}
    </Screen>
  );
};
