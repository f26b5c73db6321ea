import type { ResultOf } from "chela/rpc";
import type { VNode } from "preact";
import { textsIn } from "../../../../../domain/data.js";
import { counted } from "../../../../../domain/text.js";
import { Section } from "../../parts/layout.js";
import { isFound } from "../../parts/search.js";
import { Empty } from "../../parts/states.js";
import { Table } from "../../parts/table.js";
import { Badge } from "../../parts/values.js";
import { linkTo } from "../../shell/route.js";

export type Offer = ResultOf<"tools.effective">;
export type Tool = Offer["groups"][number]["tools"][number];

export const toolsOf = ({ groups }: Offer): ReadonlyArray<Tool> => groups.flatMap(({ tools }) => tools);

const MCP_OWNER = "bundle-mcp";

export const Owner = ({ pluginId }: { readonly pluginId?: string }): VNode => {
  if (pluginId === undefined) return <span class="quiet">the host</span>;
  return pluginId === MCP_OWNER ? (
    <a href={linkTo("mcp")}>MCP servers</a>
  ) : (
    <a href={linkTo("plugins", pluginId)}>{pluginId}</a>
  );
};

export const Risk = ({ risk }: Tool): VNode | null =>
  risk === "high" || risk === "medium" ? <Badge tone={risk === "high" ? "bad" : "warn"}>{risk} risk</Badge> : null;

const { compare } = new Intl.Collator(undefined, { numeric: true });

export const ToolList = ({ offer, search }: { readonly offer: Offer; readonly search: string }): VNode => {
  const offered = toolsOf(offer)
    .filter(({ id, pluginId, description, tags }) => isFound(search, id, pluginId, description, ...textsIn(tags)))
    .sort((a, b) => compare(a.pluginId ?? "", b.pluginId ?? "") || compare(a.id, b.id));
  const hidden = offer.hidden?.filter(({ name, pluginId }) => isFound(search, name, pluginId)) ?? [];
  return (
    <>
      {hidden.length > 0 && (
        <details class="tools-hidden" open={hidden.length <= 5}>
          <summary>
            <strong>{counted(hidden.length, "tool")} kept from this session</strong>
          </summary>
          <Table
            label="Hidden tools"
            rows={hidden}
            keyOf={({ name }) => name}
            columns={{
              Tool: ({ name }) => <strong>{name}</strong>,
              From: ({ pluginId }) => <Owner pluginId={pluginId} />,
              "To offer it": ({ fix }) => fix,
            }}
          />
        </details>
      )}
      <Section
        title={`${counted(offered.length, "tool")} offered`}
        about={`To the agent "${offer.agentId}" in this session.`}
      >
        {offered.length === 0 ? (
          <Empty title={search ? "No offered tool matches" : "No tool is offered"}>
            {search && "Try other words. "}A tool that is missing may belong to a plugin that is disabled or broken: see{" "}
            <a href={linkTo("plugins")}>Plugins</a>.
          </Empty>
        ) : (
          <div class="tools-offered">
            <Table
              key={search}
              label="Tools"
              rows={offered}
              keyOf={({ id }) => id}
              columns={{
                Tool: (tool) => (
                  <>
                    <a href={linkTo("tools", tool.id)}>{tool.id}</a> <Risk {...tool} />
                  </>
                ),
                From: ({ pluginId }) => <Owner pluginId={pluginId} />,
                Does: ({ description }) => description,
              }}
            />
          </div>
        )}
        {!offer.hidden && <small>Sign in as Admin to see the tools that the config hides, each with its fix.</small>}
      </Section>
    </>
  );
};
