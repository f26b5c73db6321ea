import type { VNode } from "preact";
import { getIn } from "../../../../../domain/data.js";
import type { SessionRow } from "../../../../../domain/sessions/rows.js";
import { useEvents, useGateway, useLoad } from "../../gateway/hooks.js";
import { Screen, Section } from "../../parts/layout.js";
import { Empty, Loaded } from "../../parts/states.js";
import { Table } from "../../parts/table.js";
import { Badge, Facts, Time, Value } from "../../parts/values.js";
import { linkTo } from "../../shell/route.js";
import { Descriptors } from "../descriptors/descriptors.js";
import { Discussion } from "./discussion.js";
import { Excerpt } from "./excerpt.js";
import { useRunEnds } from "./hooks.js";
import { Upkeep } from "./upkeep.js";

const PREVIEW = { limit: 12, maxChars: 600 };

const SessionFacts = ({ row }: { readonly row: SessionRow }): VNode => (
  <Facts
    facts={{
      State: row.hasActiveRun && <Badge tone="info">running</Badge>,
      Key: <code>{row.key}</code>,
      Id: <code>{row.sessionId}</code>,
      Agent: row.agentId,
      Channel: row.channel && `${row.channel} (${row.chatType ?? row.kind})`,
      "Begun by": row.spawnedBy && <a href={linkTo("sessions", row.spawnedBy)}>{row.spawnedBy}</a>,
      Model: [row.modelProvider, row.model].filter(Boolean).join("/"),
      Thinking: row.thinkingLevel,
      Messages: row.messageCount.toLocaleString(),
      "Tokens in": row.inputTokens?.toLocaleString(),
      "Tokens out": row.outputTokens?.toLocaleString(),
      Compactions: row.compactionCount || undefined,
      Created: <Time ms={row.createdAt} />,
      Updated: <Time ms={row.updatedAt} />,
    }}
  />
);

export const SessionScreen = ({ sessionKey: key }: { readonly sessionKey: string }): VNode => {
  const { call } = useGateway();
  const load = async (signal: AbortSignal) => {
    // A subscription ends with its socket, so each read renews it first.
    await call("sessions.subscribe", {}, { signal });
    const [{ session }, { previews }] = await Promise.all([
      call("sessions.describe", { key, includeDerivedTitles: true }, { signal }),
      call("sessions.preview", { keys: [key], ...PREVIEW }, { signal }),
    ]);
    return { session, items: previews[0]?.items ?? [] };
  };
  const query = useLoad(key, load, { on: ["plugins.changed"] });
  const row = query.data?.session;
  useEvents(({ event, payload }) => {
    // Until there is a row, the key may be a short one, which no event has.
    if (event === "sessions.changed" && (!row || getIn(payload, ["sessionKey"]) === row.key)) query.reload();
  });
  useRunEnds([row], query.reload);

  return (
    <Screen
      title={row?.displayName || row?.derivedTitle || key}
      up={{ label: "Sessions", href: linkTo("sessions") }}
      actions={row && <a href={linkTo("chat", row.key)}>Open in the chat</a>}
    >
      <Loaded query={query}>
        {({ session, items }) =>
          session ? (
            <>
              <div class="columns">
                <div class="card">
                  <SessionFacts row={session} />
                </div>
                <div class="stack">
                  <Upkeep row={session} />
                  <Discussion sessionKey={session.key} />
                </div>
              </div>
              <Descriptors surface="session" sessionKey={session.key} />
              {session.pluginExtensions && (
                <Section title="What plugins keep on it">
                  <Table
                    label="Extensions"
                    rows={session.pluginExtensions}
                    keyOf={({ pluginId, namespace }) => `${pluginId} ${namespace}`}
                    columns={{
                      Plugin: ({ pluginId }) => <a href={linkTo("plugins", pluginId)}>{pluginId}</a>,
                      Namespace: ({ namespace }) => namespace,
                      Value: ({ value }) => <Value value={value} />,
                    }}
                  />
                </Section>
              )}
              <Section title="Latest messages">
                {items.length > 0 ? (
                  <Excerpt items={items} />
                ) : (
                  <Empty title="No messages">Open it in the chat to send one.</Empty>
                )}
              </Section>
            </>
          ) : (
            <Empty title="There is no such session">It may have been deleted. Choose another from the list.</Empty>
          )
        }
      </Loaded>
    </Screen>
  );
};
