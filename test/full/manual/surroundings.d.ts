// What the manual's examples use without defining it.
type Api = import("chela/plugin-sdk/plugin-entry").OpenClawPluginApi;
declare const api: Api;
declare const host: import("chela/promise").Host;
declare const { createHost }: typeof import("chela/promise");
declare const { hostLayer, nodePorts, Realtime, Secrets }: typeof import("chela");
declare const { createTestHost, fakeChannel, loadPlugin, pluginContracts }: typeof import("chela/testing");
declare const { secretsContract }: typeof import("chela/testing/ports");
declare const { Console, Effect, Layer, Stream }: typeof import("effect");
declare const { expect, test }: typeof import("vitest");

// The reader's own.
declare const askMyModel,
  askUser,
  callLab,
  claim,
  close,
  commit,
  config,
  count,
  ctx,
  event,
  frame,
  gatewayToken,
  get,
  handle,
  keep,
  list,
  messages,
  microphone,
  myAgent,
  myLoop,
  myStorage,
  myTracer,
  myVault,
  newEmptyDatabase,
  options,
  prompt,
  release,
  requesterSenderId,
  sessionId,
  sessionKey,
  showNotes,
  startVaultWith,
  systemPrompt,
  tokenOf,
  vaultSecrets;
