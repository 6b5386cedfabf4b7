/** The type of an answer in two lines: that a request waits, and then how it stands. */
export const JSON_LINES = 'application/x-ndjson';
