/** The subpaths of `openclaw/plugin-sdk` that each release has in the export map of its package.json. */

const words = (text: string): ReadonlyArray<string> => text.trim().split(/\s+/);

const IN_BOTH = words(`
  access-groups account-core account-helpers account-id account-resolution account-resolution-runtime
  acp-binding-resolve-runtime acp-binding-runtime acp-runtime acp-runtime-backend agent-core agent-harness
  agent-harness-exec-review-runtime agent-harness-runtime agent-harness-task-runtime agent-harness-tool-runtime
  agent-media-payload agent-runtime agent-sessions allow-from allowlist-config-edit approval-auth-runtime
  approval-client-runtime approval-delivery-runtime approval-gateway-runtime approval-handler-adapter-runtime
  approval-handler-runtime approval-native-runtime approval-reaction-runtime approval-reply-runtime approval-runtime
  async-lock-runtime boolean-param browser-config bundled-channel-config-schema channel-actions
  channel-activity-runtime channel-config-helpers channel-config-primitives channel-config-schema
  channel-config-writes channel-contract channel-core channel-entry-contract channel-feedback channel-inbound
  channel-inbound-debounce channel-ingress-runtime channel-lifecycle channel-mention-gating channel-message
  channel-outbound channel-pairing channel-plugin-common channel-policy channel-reply-pipeline channel-route
  channel-runtime-context channel-secret-basic-runtime channel-secret-tts-runtime channel-send-result channel-setup
  channel-status channel-targets chat-channel-ids cli-backend cli-runtime codex-mcp-projection collection-runtime
  command-auth command-auth-native command-detection command-primitives-runtime command-status command-status-runtime
  command-surface concurrency-runtime config-contracts config-mutation config-runtime context-visibility-runtime
  conversation-binding-runtime conversation-runtime core cron-store-runtime dangerous-name-runtime dedupe-runtime
  delivery-queue-runtime device-bootstrap diagnostic-runtime direct-dm-guard-policy directory-config-runtime
  directory-runtime discord document-extractor embedding-providers error-runtime exec-approvals-runtime
  extension-shared fetch-runtime file-access-runtime file-lock gateway-method-runtime gateway-runtime
  global-singleton group-activation health heartbeat-runtime hook-runtime host-runtime image-generation
  image-generation-core image-generation-runtime inbound-envelope inbound-reply-dispatch infra-runtime
  inline-image-data-url-runtime interactive-runtime json-schema-runtime json-store json-unsafe-integers
  keyed-async-queue lazy-runtime llm logging-core markdown-table-runtime media-generation-runtime media-mime
  media-runtime media-store media-understanding media-understanding-runtime memory-core-host-embedding-registry
  memory-core-host-engine-embeddings memory-core-host-engine-foundation memory-core-host-engine-storage
  memory-core-host-runtime-cli memory-core-host-runtime-core memory-core-host-runtime-files memory-core-host-secret
  memory-core-host-status memory-host-core memory-host-events memory-host-markdown memory-host-search
  message-tool-delivery-hints migration migration-runtime model-session-runtime models-provider-runtime
  music-generation native-command-config-runtime native-command-registry number-runtime outbound-media
  pair-loop-guard-runtime param-readers persistent-dedupe plugin-config-runtime plugin-entry plugin-runtime
  plugin-state-runtime poll-runtime process-runtime provider-auth provider-auth-api-key
  provider-auth-login-flow-runtime provider-auth-result provider-auth-runtime provider-catalog-live-runtime
  provider-catalog-runtime provider-catalog-shared provider-entry provider-env-vars provider-http
  provider-model-shared provider-model-types provider-oauth-runtime provider-onboard provider-selection-runtime
  provider-setup provider-stream provider-stream-family provider-stream-shared provider-tools
  provider-transport-runtime provider-usage provider-web-fetch provider-web-fetch-contract provider-web-search
  provider-web-search-config-contract provider-web-search-contract proxy-capture qa-runner-runtime
  realtime-bootstrap-context realtime-transcription realtime-voice reply-chunking reply-dispatch-runtime
  reply-history reply-payload reply-reference reply-runtime request-url response-limit-runtime retry-runtime routing
  run-command runtime runtime-config-snapshot runtime-doctor runtime-env runtime-fetch runtime-group-policy
  runtime-store sandbox secret-file-runtime secret-input secret-input-runtime secret-ref-runtime
  secure-random-runtime security-runtime session-binding-runtime session-key-runtime session-store-runtime
  session-transcript-hit session-transcript-runtime session-visibility setup setup-runtime setup-tools
  simple-completion-runtime skill-commands-runtime speech speech-core sqlite-runtime ssrf-dispatcher ssrf-policy
  ssrf-runtime state-paths status-helpers string-coerce-runtime string-normalization-runtime system-event-runtime
  talk-config-runtime target-resolver-runtime telegram-account temp-path text-autolink-runtime text-chunking
  text-utility-runtime thread-bindings-runtime thread-bindings-session-runtime time-runtime tool-payload tool-plugin
  tool-results tool-send transcripts transport-ready-runtime tts-runtime types video-generation
  video-generation-runtime web-content-extractor web-media webhook-ingress webhook-request-guards webhook-targets
  windows-spawn
`);

const ONLY_2026_7 = words(`
  agent-config-primitives channel-config-schema-legacy channel-envelope channel-inbound-roots channel-ingress
  channel-location channel-logging channel-message-runtime channel-pairing-paths channel-reply-options-runtime
  channel-runtime channel-secret-runtime channel-streaming command-gating compat config-schema config-types direct-dm
  direct-dm-access group-access lmstudio lmstudio-runtime matrix mattermost media-generation-runtime-shared
  memory-core memory-core-engine-runtime memory-core-host-engine-qmd memory-core-host-events
  memory-core-host-multimodal memory-core-host-query memory-host-files memory-host-status messaging-targets
  music-generation-core outbound-runtime outbound-send-deps provider-auth-login provider-zai-endpoint
  qa-live-transport-scenarios reply-dedupe runtime-logger runtime-secret-resolution secret-provider-integration
  self-hosted-provider-setup setup-adapter-runtime skills-runtime telegram-command-config text-runtime
  video-generation-core webhook-path zalouser zod
`);

const ONLY_2026_9 = words(`
  agent-harness-registration agent-scope-runtime agent-workspace-runtime approval-reference-runtime archive
  blob-runtime browser-cdp channel-config-ui-hints channel-dm-policy channel-join-intro-runtime
  channel-secret-owner-runtime channel-streaming-config claude-model-runtime cli-argv code-mode-executor-runtime
  codex-session-transcript-runtime computer-use control-ui control-ui-link-reader
  conversation-binding-inspection-runtime decisions diagnostic-flags doctor-repair-runtime embedding-provider-adapter
  embedding-provider-runtime-contract expect-runtime feature-contract feature-plugin gateway-config-runtime
  html-entity-runtime inbound-event-delivery ingress-effect-once media-ffmpeg media-local-roots
  meeting-page-script-runtime meeting-runtime memory-core-host-engine-curated memory-core-host-engine-fs
  memory-core-host-engine-indexing memory-core-host-engine-knn memory-core-host-engine-schema
  memory-core-host-engine-sessions model-catalog-pricing model-ref-parse native-hook-relay-runtime node-cli-runtime
  node-host node-selection-runtime outbound-echo-runtime plugin-command-runtime plugin-state-store-runtime
  provider-auth-aliases provider-binary-stream provider-model-metadata provider-thinking-runtime
  question-gateway-runtime realtime-transcription-session realtime-voice-activation realtime-voice-audio-queue
  realtime-voice-playback realtime-voice-provider root-walk runtime-doctor-migrations secret-file
  secret-provider-alias secret-ref-readonly session-catalog session-catalog-paging session-catalog-runtime
  session-discussion session-store-paths speech-provider speech-settings sqlite-worker-runtime ssrf-runtime-internal
  text-grapheme websocket-runtime widget-html worker-task-server
`);

/** The empty one is the root import. */
export const SUBPATHS_2026_7: ReadonlySet<string> = new Set(["", ...IN_BOTH, ...ONLY_2026_7]);

export const SUBPATHS_2026_9: ReadonlySet<string> = new Set([...IN_BOTH, ...ONLY_2026_9]);
