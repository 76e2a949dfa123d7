export * from '#host/threads/pool';
