package schemas

// DecodeOwn lets tests see whether a message needed the general decoder.
var DecodeOwn = decodeOwn
