package provider

import "fmt"

// AfterLookUp returns the result of a send that got an error, which an earlier send may have caused. refusal is
// what the error proves if the look-up that followed found nothing.
func AfterLookUp(refusal, found Result) Result {
	switch {
	case found.Outcome == NotDone:
		return refusal
	case !found.Found():
		found.Message = fmt.Sprintf("%s (a look-up then proved nothing: %s)", refusal.Message, found.Message)
	}
	return found
}
