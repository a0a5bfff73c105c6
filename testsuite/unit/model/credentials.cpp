// SPDX-License-Identifier: GPL-2.0-or-later
#include "model/credentials.hpp"

#include "support/check.hpp"

namespace fairway::test {
namespace {

SCENARIO(a_credential_goes_and_the_rest_of_its_list_stays) {
    expect_text(without_credentials("a=1,DbPass = x y,b"), "a=1,DbPass = ...,b");
    expect_text(without_credentials("token='x,y',b"), "token=...,b");
    expect_text(without_credentials("http://u:p,q@h/?a=1,b"), "http://...,b");
    expect_text(without_credentials("at root:p@ss@h now"), "at root:... now");
    expect_text(without_credentials("run --password x"), "run --password ...");
}

SCENARIO(what_only_resembles_a_credential_stays) {
    for (const char* const text : {"BypassWeight=2", "CredWeight=1", "matlab@flex:4,ansys@flex:2",
                                   "the key is on this line twice", "1-12:00:00"}) {
        expect_text(without_credentials(text), text);
    }
}

}  // namespace
}  // namespace fairway::test
