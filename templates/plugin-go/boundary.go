// This file and boundary.c carry gangline's calls to scheduler.go. You need not change them.
package main

// #include "boundary.h"
import "C"

import (
	"encoding/json"
	"errors"
	"fmt"
	"unsafe"
)

var errNotSupported = errors.New("not supported")

func dispatch(operation string, text []byte) (answer any, err error) {
	// A panic would end gangline too.
	defer func() {
		if fault := recover(); fault != nil {
			err = fmt.Errorf("panic: %v", fault)
		}
	}()
	switch operation {
	case "describe":
		return describe(), nil
	case "plan":
		var request Request
		if err := json.Unmarshal(text, &request); err != nil {
			return nil, err
		}
		return plan(request)
	}
	return nil, errNotSupported
}

//export pluginCall
func pluginCall(operation, request *C.char, size C.size_t, reply C.gangline_reply_fn, context unsafe.Pointer) C.int {
	answer, err := dispatch(C.GoString(operation), C.GoBytes(unsafe.Pointer(request), C.int(size)))
	if errors.Is(err, errNotSupported) {
		return C.GANGLINE_NOT_SUPPORTED
	}
	var text []byte
	if err == nil {
		text, err = json.Marshal(answer)
	}
	status := C.int(C.GANGLINE_OK)
	if err != nil {
		status = C.GANGLINE_FAILED
		if errors.As(err, new(Refusal)) {
			status = C.GANGLINE_REFUSED
		}
		text, _ = json.Marshal(Object{"message": err.Error()})
	}
	C.pluginReply(reply, context, (*C.char)(unsafe.Pointer(&text[0])), C.size_t(len(text)))
	return status
}

func main() {}
