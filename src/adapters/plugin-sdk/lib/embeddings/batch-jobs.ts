/** One job of a batch API of OpenAI's kind: its upload, its status and its output. */
import { isText } from "../../../../domain/data.js";
import { formatErrorMessage } from "../errors/format.js";
import { readProviderJsonObjectResponse } from "../http/bodies.js";
import { assertOkOrThrowProviderError } from "../http/provider-errors.js";
import { withRemoteHttpResponse } from "./http.js";
import { type RemoteEmbeddingClient, resolveEmbeddingEndpointUrl } from "./remote.js";

export const EMBEDDING_BATCH_ENDPOINT = "/v1/embeddings";

export type BatchHttpClientConfig = Partial<RemoteEmbeddingClient>;

export interface EmbeddingBatchStatus {
  id?: string;
  status?: string;
  output_file_id?: string | null;
  error_file_id?: string | null;
}

export interface BatchCompletionResult {
  outputFileId: string;
  errorFileId?: string;
}

export interface ProviderBatchOutputLine {
  custom_id?: string;
  error?: { message?: string };
  response?: {
    status_code?: number;
    body?: string | { data?: { embedding?: number[] }[]; error?: { message?: string } };
  };
}

interface Job {
  provider: string;
  status: EmbeddingBatchStatus;
}

export const normalizeBatchBaseUrl = ({ baseUrl = "" }: BatchHttpClientConfig): string => baseUrl.replace(/\/$/, "");

/** A form gets no content type, since `fetch` has to write its boundary there. */
export const buildBatchHeaders = (
  client: BatchHttpClientConfig,
  { json }: { json: boolean },
): Record<string, string> => {
  const all = Object.entries(client.headers ?? {});
  const others = all.filter(([name]) => name.toLowerCase() !== "content-type");
  if (!json) return Object.fromEntries(others);
  return { ...Object.fromEntries(all), ...(others.length === all.length && { "Content-Type": "application/json" }) };
};

/** Gives the file's id. */
export const uploadBatchJsonlFile = (params: {
  client: BatchHttpClientConfig;
  requests: unknown[];
  errorPrefix: string;
  maxResponseBytes?: number;
  signal?: AbortSignal;
}): Promise<string> => {
  const { client, requests, errorPrefix, signal } = params;
  const body = new FormData();
  const lines = requests.map((request) => JSON.stringify(request)).join("\n");
  body.append("purpose", "batch");
  body.append("file", new Blob([lines], { type: "application/jsonl" }), "embeddings.jsonl");
  return withRemoteHttpResponse({
    ...client,
    signal,
    url: resolveEmbeddingEndpointUrl(client.baseUrl ?? "", "files"),
    init: { method: "POST", headers: buildBatchHeaders(client, { json: false }), body },
    onResponse: async (response) => {
      await assertOkOrThrowProviderError(response, errorPrefix);
      const { id } = await readProviderJsonObjectResponse(response, errorPrefix, { maxBytes: params.maxResponseBytes });
      if (!isText(id)) throw new Error(`${errorPrefix}: the answer has no file id`);
      return id;
    },
  });
};

export const extractBatchErrorMessage = (lines: ProviderBatchOutputLine[]): string | undefined =>
  lines
    .flatMap(({ error, response }) => {
      const body = response?.body;
      return [error?.message, typeof body === "string" ? body : body?.error?.message];
    })
    .find(isText);

export const formatUnavailableBatchError = (error: unknown): string | undefined => {
  const message = formatErrorMessage(error);
  return message ? `error file unavailable: ${message}` : undefined;
};

export const applyEmbeddingBatchOutputLine = (params: {
  line: ProviderBatchOutputLine;
  remaining: Set<string>;
  errors: string[];
  byCustomId: Map<string, number[]>;
}): void => {
  const { custom_id: id, error, response } = params.line;
  const { status_code: status = 0, body } = response ?? {};
  if (!id) return;
  params.remaining.delete(id);
  const vector = typeof body === "object" ? body?.data?.[0]?.embedding : undefined;
  if (error?.message || status >= 400)
    params.errors.push(`${id}: ${extractBatchErrorMessage([params.line]) ?? "unknown error"}`);
  else if (vector?.length) params.byCustomId.set(id, vector);
  else params.errors.push(`${id}: empty embedding`);
};

export const resolveBatchCompletionFromStatus = ({
  provider,
  batchId,
  status,
}: Job & { batchId: string }): BatchCompletionResult => {
  if (!status.output_file_id) throw new Error(`${provider} batch ${batchId} ended with no output file`);
  return { outputFileId: status.output_file_id, errorFileId: status.error_file_id ?? undefined };
};

export const throwIfBatchTerminalFailure = async ({
  provider,
  status,
  readError,
}: Job & { readError(errorFileId: string): Promise<string | undefined> }): Promise<void> => {
  if (!/^(failed|expired|cancell?ed)$/.test(status.status ?? "")) return;
  const detail = status.error_file_id && (await readError(status.error_file_id));
  throw new Error(`${provider} batch ${status.id} ${status.status}${detail ? `: ${detail}` : ""}`);
};

export const resolveCompletedBatchResult = async (
  job: Job & { wait: boolean; waitForBatch(): Promise<BatchCompletionResult> },
): Promise<BatchCompletionResult> => {
  const { id: batchId = "", status } = job.status;
  if (status === "completed") return resolveBatchCompletionFromStatus({ ...job, batchId });
  if (!job.wait)
    throw new Error(`${job.provider} batch ${batchId} is under way. Set remote.batch.wait to wait for it.`);
  return job.waitForBatch();
};
