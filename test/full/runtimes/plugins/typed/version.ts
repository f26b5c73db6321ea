export const version: string = await Promise.resolve("first");
