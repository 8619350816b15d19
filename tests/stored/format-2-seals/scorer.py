def score(request):
    return request.candidates.astype("int64") // 60 % request.options["period"]
