import type { ResultOf } from "chela/rpc";
import type { VNode } from "preact";
import { useEffect, useState } from "preact/hooks";
import { type Issue, textsIn } from "../../../../../domain/data.js";
import { namePattern } from "../../../../../domain/tools/policy.js";
import { SchemaForm } from "../../form/schema-form.js";
import { useGateway } from "../../gateway/hooks.js";
import { Section } from "../../parts/layout.js";
import { Empty, Notice } from "../../parts/states.js";
import { Badge } from "../../parts/values.js";
import { linkTo } from "../../shell/route.js";
import { type Offer, Owner, Risk, type Tool } from "./list.js";
import { Refusal, ToolResult } from "./outcome.js";
import { Trace } from "./trace.js";

export const ToolAbout = ({ tool }: { readonly tool: Tool }): VNode => (
  <span class="row">
    <span>
      From <Owner pluginId={tool.pluginId} />
    </span>
    <Risk {...tool} />
    {textsIn(tool.tags).map((tag) => (
      <Badge key={tag}>{tag}</Badge>
    ))}
  </span>
);

type Attempt =
  | { readonly state: "none" | "cancelled" }
  | { readonly state: "running"; readonly stop: AbortController }
  | { readonly state: "answered"; readonly answer: ResultOf<"tools.invoke"> };

const Progress = ({ attempt }: { readonly attempt: Attempt }): VNode => {
  const { can } = useGateway();
  switch (attempt.state) {
    case "none":
      return can("operator.write") ? (
        <Empty title="No call yet">
          Call the tool to see each policy and hook that it meets. The call is a real one.
        </Empty>
      ) : (
        <Empty title="This sign-in cannot call tools">Sign out, and sign in again as Write or Admin.</Empty>
      );
    case "running":
      return (
        <Notice tone="info" title="The call is under way">
          If a plugin asks for approval, the request shows at the top. Leaving this screen cancels the call.{" "}
          <button type="button" class="link" onClick={() => attempt.stop.abort()}>
            Cancel the call
          </button>
        </Notice>
      );
    case "cancelled":
      return (
        <Notice tone="warn" title="The call was cancelled">
          It has no trace. If the tool had begun, it was told to stop, and may have done part of its work.
        </Notice>
      );
    case "answered":
      return (
        <>
          {!attempt.answer.ok && <Refusal {...attempt.answer.error} />}
          <Trace steps={attempt.answer.trace ?? []} />
          {!can("operator.admin") && <small>Sign in as Admin to see each step's changes, reason and fix.</small>}
        </>
      );
  }
};

interface Props {
  readonly name: string;
  readonly tool: Tool | undefined;
  readonly hidden: Offer["hidden"];
  readonly sessionKey: string;
}

export const ToolCall = ({ name, tool, hidden, sessionKey }: Props): VNode => {
  const { call } = useGateway();
  const [attempt, setAttempt] = useState<Attempt>({ state: "none" });
  useEffect(() => (attempt.state === "running" ? () => attempt.stop.abort() : undefined), [attempt]);

  const invoke = async (args: unknown): Promise<ReadonlyArray<Issue>> => {
    const stop = new AbortController();
    setAttempt({ state: "running", stop });
    try {
      const answer = await call("tools.invoke", { name, args, sessionKey, confirm: true, explain: true }, stop);
      setAttempt({ state: "answered", answer });
      return answer.ok ? [] : (answer.error.details?.issues ?? []);
    } catch (error) {
      setAttempt({ state: stop.signal.aborted ? "cancelled" : "none" });
      if (!stop.signal.aborted) throw error;
      return [];
    }
  };

  if (!tool) {
    const fix = hidden?.find((other) => namePattern(other.name).test(name))?.fix;
    return fix ? (
      <Notice tone="warn" title="This tool is kept from this session">
        {fix}
      </Notice>
    ) : (
      <Empty title="This session is offered no such tool">
        Look for it among the <a href={linkTo("tools")}>tools</a>, or see whether its plugin is{" "}
        <a href={linkTo("plugins")}>loaded</a>.
      </Empty>
    );
  }
  return (
    <div class="tool">
      <div class="stack">
        <Section title="Arguments">
          <div class="card stack">
            {tool.rawDescription && <p class="tool-description quiet">{tool.rawDescription}</p>}
            <SchemaForm schema={tool.parameters} submitLabel="Call the tool" onSubmit={invoke} />
          </div>
        </Section>
        {attempt.state === "answered" && attempt.answer.ok && <ToolResult {...attempt.answer.output} />}
      </div>
      <Section title="Decision trace">
        <Progress attempt={attempt} />
      </Section>
    </div>
  );
};
