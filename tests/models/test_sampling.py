from redraft.models.embedded import local_fields
from redraft.models.request import Request

GRANITE = "granite-3.3-2b-instruct-Q4_0"


def test_only_granites_later_drafts_get_the_loose_cut_offs():
    def sampling(model, sample):
        fields = local_fields(model, Request([], sample=sample))
        return fields["temperature"], fields["extra_body"].get("min_p")

    assert [sampling(GRANITE, 0), sampling(GRANITE, 1), sampling("own", 1)] == [(0, None), (1.4, 0.005), (0.8, None)]
