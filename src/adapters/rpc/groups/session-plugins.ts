import * as RpcGroup from "@effect/rpc/RpcGroup";
import * as Schema from "effect/Schema";
import type { ControlUiDescriptor, SessionDiscussionInfo } from "../../../domain/contract/sessions.js";
import type { Open, OperatorScope } from "../../../domain/contract/values.js";
import { recordOf, Strings, wholeNumber } from "../../../domain/decode.js";
import type { ActionResult } from "../../../domain/sessions/action-result.js";
import type { Tab } from "../../../domain/ui/tabs.js";
import { operation, shaped } from "../operation.js";
import { Name } from "./sessions.js";

const optional = Schema.optional;

const agentId = optional(Schema.String);
const ok = Schema.Literal(true);

const thread = {
  catalogId: Name,
  hostId: Schema.String,
  threadId: Schema.String,
  agentId,
  sourceHomeId: optional(Schema.String),
};

export interface Catalog {
  readonly id: string;
  readonly label: string;
  readonly capabilities: { readonly continueSession: boolean; readonly archive: boolean };
  readonly hosts: ReadonlyArray<Open>;
  readonly error?: { readonly code: string; readonly message: string };
}

export type Descriptor = ControlUiDescriptor & { readonly pluginId: string; readonly pluginName: string };

export interface ListedAction {
  readonly pluginId: string;
  readonly id: string;
  readonly description?: string;
  readonly schema?: object;
  /** Never empty: it is what the caller must hold. */
  readonly requiredScopes: ReadonlyArray<OperatorScope>;
}

const discussion = { payload: Schema.Struct({ sessionKey: Name, agentId }), success: shaped<SessionDiscussionInfo>() };

/** The host's methods that serve what plugins have registered about sessions. */
export const SessionPluginOperations = RpcGroup.make(
  operation("plugins.sessionAction", {
    // Each action names its own scopes, which the handler checks.
    scope: null,
    payload: Schema.Struct({
      pluginId: Name,
      actionId: Name,
      sessionKey: optional(Name),
      agentId,
      payload: optional(Schema.Unknown),
    }),
    success: shaped<ActionResult>(),
  }),
  operation("plugins.uiDescriptors", {
    scope: "operator.read",
    payload: Schema.Struct({}),
    success: Schema.Struct({
      ok,
      descriptors: Schema.Array(shaped<Descriptor>()),
      sessionActions: Schema.Array(shaped<ListedAction>()),
      controlUiTabs: Schema.Array(shaped<Tab>()),
      // The `sandbox` attribute of a tab's frame.
      tabSandbox: Schema.String,
    }),
  }),
  operation("sessions.catalog.list", {
    scope: "operator.read",
    payload: Schema.Struct({
      catalogId: optional(Name),
      agentId,
      progressId: optional(Name),
      metadataOnly: optional(Schema.Boolean),
      allowPartialResults: optional(Schema.Boolean),
      search: optional(Schema.String),
      limitPerHost: optional(wholeNumber(1, 10_000)),
      hostIds: optional(Strings),
      cursors: optional(recordOf(Schema.String)),
    }),
    success: Schema.Struct({ catalogs: Schema.Array(shaped<Catalog>()) }),
  }),
  operation("sessions.catalog.read", {
    scope: "operator.read",
    payload: Schema.Struct({ ...thread, limit: optional(wholeNumber(1, 10_000)), cursor: optional(Schema.String) }),
    success: shaped<Open<{ items: Open[] }>>(),
  }),
  operation("sessions.catalog.continue", {
    scope: "operator.write",
    payload: Schema.Struct(thread),
    success: Schema.Struct({ sessionKey: Schema.String }),
  }),
  operation("sessions.catalog.archive", {
    scope: "operator.write",
    payload: Schema.Struct({ ...thread, confirmNoOtherRunner: ok }),
    success: Schema.Struct({ ok }),
  }),
  operation("session.discussion.info", { scope: "operator.read", ...discussion }),
  operation("session.discussion.open", { scope: "operator.write", ...discussion }),
);
